from .classes import ClassLandscape as ClassLandscape
from .scans import scan as scan
from .status import Status as Status
from .thresholds import single_peak_threshold as single_peak_threshold
