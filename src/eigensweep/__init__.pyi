from .errors import InputError as InputError
from .io.netcdf import open_result as open_result
from .io.netcdf import save_result as save_result
