from .rfmr import rfmr_dataset as rfmr_dataset
from .rfmr import rfmr_trajectory as rfmr_trajectory
from .sampling import add_noise as add_noise
from .sampling import integrate as integrate
