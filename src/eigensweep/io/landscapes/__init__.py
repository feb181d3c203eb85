"""Users' fitness landscapes, from the files in which they come."""

from eigensweep.io.landscapes.measured import MeasuredLandscape
from eigensweep.io.landscapes.reading import read_landscape, read_measured
from eigensweep.io.landscapes.spectra import read_spectrum

__all__ = ["MeasuredLandscape", "read_landscape", "read_measured", "read_spectrum"]
