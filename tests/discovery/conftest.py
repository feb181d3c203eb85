import pytest

from eigensweep import discover
from eigensweep.systems import sample_system


@pytest.fixture(scope="session")
def spring():
    """Four orbits of 4x² + v², with 1% noise."""
    return sample_system("spring", trajectories=4, samples=100).to_dataframe().reset_index()


@pytest.fixture(scope="session")
def energy(spring):
    return discover(spring)
