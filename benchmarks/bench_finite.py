"""Wright–Fisher generations against FFPopSim, which has to reach the same mean distance."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison, best_time
from eigensweep.quasispecies import IndependentSites, SequenceLandscape, landscapes, wright_fisher

SELECTION, GENERATIONS = 0.01, 100
ROWS = [  # sites, individuals, mutations per genome, outcrossing
    (1000, 10**4, 1, 0),
    (1000, 10**5, 1, 0),
    (1000, 10**5, 1, 0.5),
    (10_000, 10**5, 0.3, 0),
    (16, 10**5, 0.16, 0),
    (20, 10**5, 0.2, 0),
]


def ffpopsim(*row):
    here = Path(__file__).parent
    uv = shutil.which("uv") or here.parent / ".tools" / "bin" / "uv"
    environment = ["--isolated", "--no-project", "--python", sys.executable]
    libraries = ["--with", "FFPopSim==3.1.2", "--with", "numpy<2"]
    command = [uv, "run", "--quiet", *environment, *libraries, "python", "-P", here / "ffpopsim.py"]
    given = json.dumps([*row, SELECTION, GENERATIONS])
    return json.loads(subprocess.check_output([*command, given]).splitlines()[-1])


def against_ffpopsim(length, size, mutations, outcrossing):
    if length > 20:
        landscape = IndependentSites(np.tile([1, np.exp(-SELECTION)], (length, 1)))
    else:
        classes = landscapes.multiplicative(length, -np.expm1(-SELECTION))
        landscape = SequenceLandscape.from_classes(classes)

    def run():
        return wright_fisher(landscape, mutations / length, size, GENERATIONS, 1, outcrossing)

    seconds, distance = ffpopsim(length, size, mutations, outcrossing)
    np.testing.assert_allclose(run().mean_distance[0, -1], distance, rtol=0.05)
    job = f"A generation: {length:,} sites, N = {size:,}, U = {mutations}"
    job += f", outcrossing {outcrossing}" * bool(outcrossing) + ", full space" * (length <= 20)
    return Comparison(job, best_time(run) / GENERATIONS, "FFPopSim", seconds / GENERATIONS, 5)


def comparisons():
    for row in ROWS:
        yield against_ffpopsim(*row)
