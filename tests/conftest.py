import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Test processes share the cores, and idle BLAS threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=1000
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of published measurements, which the repository does not hold."""
    folder = os.environ.get("EIGENSWEEP_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("EIGENSWEEP_DATA does not name a folder of measurements")
    return Path(folder)
