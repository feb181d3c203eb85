from .discovery.api import discover as discover
from .discovery.results.result import Discovery as Discovery
from .discovery.scoring import score_formulas as score_formulas
from .errors import InputError as InputError
from .io.netcdf import open_result as open_result
from .io.netcdf import save_result as save_result
from .io.variants import pick_variant as pick_variant
