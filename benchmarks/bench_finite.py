"""Wright–Fisher generations against FFPopSim, which has to reach the same mean distance."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from benchmarks.harness import Comparison, best_time
from eigensweep.quasispecies import IndependentSites, SequenceLandscape, landscapes, wright_fisher

SELECTION, GENERATIONS = 0.01, 100
NEARLY_POISSON = 0.05  # at a higher U, haploid_highd spreads mutations too unevenly
ROWS = [  # sites, individuals, mutations per genome, outcrossing
    (1000, 10**4, 1, 0),
    (1000, 10**5, 1, 0),
    (1000, 10**5, 1, 0.5),
    (10_000, 10**5, 0.3, 0),
    (16, 10**5, 0.16, 0),
    (20, 10**5, 0.2, 0),
]


def ffpopsim(length, size, mutations, outcrossing, seed):
    """Its seconds and its last mean distance, with so many mutations per genome."""
    if length > 20:  # it gives a share 1 − exp(−U) of the genomes 1 + Poisson(U) each
        mutations = brentq(lambda u, made: -np.expm1(-u) * (1 + u) - made, 0, 2, (mutations,))
    here = Path(__file__).parent
    uv = shutil.which("uv") or here.parent / ".tools" / "bin" / "uv"
    environment = ["--isolated", "--no-project", "--python", "3.11"]  # it has no build for 3.15
    libraries = ["--with", "FFPopSim==3.1.2", "--with", "numpy<2"]
    command = [uv, "run", "--quiet", *environment, *libraries, "python", "-P", here / "ffpopsim.py"]
    given = json.dumps([length, size, mutations, outcrossing, seed, SELECTION, GENERATIONS])
    return json.loads(subprocess.check_output([*command, given]).splitlines()[-1])


def against_ffpopsim(length, size, mutations, outcrossing):
    if length > 20:
        landscape = IndependentSites(np.tile([1, np.exp(-SELECTION)], (length, 1)))
    else:
        classes = landscapes.multiplicative(length, -np.expm1(-SELECTION))
        landscape = SequenceLandscape.from_classes(classes)

    def run(rate=mutations, generations=GENERATIONS, runs=1):
        return wright_fisher(landscape, rate / length, size, generations, runs, outcrossing)

    theirs, ours, end = np.inf, np.inf, time.monotonic() + 15
    while time.monotonic() < end:  # in turn, so that a busy spell of the machine hits both
        theirs = min(theirs, ffpopsim(length, size, mutations, outcrossing, 1)[0])
        ours = min(ours, best_time(run, 2))
    ours -= best_time(lambda: run(generations=1), 5)  # FFPopSim's time leaves out its set-up too

    seeds = range(1, 10**5 // size + 1)  # one run of 10⁴ individuals scatters by 3%
    few = NEARLY_POISSON if length > 20 else mutations
    expected = np.mean([ffpopsim(length, size, few, outcrossing, seed)[1] for seed in seeds])
    distance = run(few, runs=len(seeds)).mean_distance[:, -1].mean()
    np.testing.assert_allclose(distance, expected, rtol=0.05)

    job = f"A generation: {length:,} sites, N = {size:,}, U = {mutations}"
    job += f", outcrossing {outcrossing}" * bool(outcrossing) + ", full space" * (length <= 20)
    return Comparison(job, ours / (GENERATIONS - 1), "FFPopSim", theirs / GENERATIONS, 5)


def comparisons():
    for row in ROWS:
        yield against_ffpopsim(*row)
