from .api import caption as caption
from .api import draw as draw
from .api import names as names
from .api import save as save
