"""Whole processes: what the command line and the workflow add to Python's own start."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison, best_time
from eigensweep.bundle import ROOT
from eigensweep.systems import sample_system

LIBRARIES = "import numba, pandas, scipy.linalg, xarray"


def comparisons():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def seconds(*arguments):
            command = [sys.executable, *arguments]
            return best_time(
                lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True), 5
            )

        def ours(*arguments):
            return seconds("-m", "eigensweep", *arguments)

        yield Comparison(
            "`eigensweep --help`", ours("--help"), "`python -c pass`", seconds("-c", "")
        )

        series = sample_system("lotka_volterra", trajectories=10, samples=200)
        series.to_dataframe().to_csv(folder / "series.csv")
        fitness = np.random.default_rng(0).lognormal(0, 0.5, 2**13)
        rows = [f"{genotype:013b},{value}\n" for genotype, value in enumerate(fitness)]
        (folder / "landscape.csv").write_text("".join(["genotype,fitness\n", *rows]))
        imports = "importing numba, pandas, SciPy and xarray", seconds("-c", LIBRARIES)
        yield Comparison("`discover`, 2,000 rows", ours("discover", "series.csv"), *imports)
        scan = ours("quasispecies", "landscape.csv", "--mutation-rate", "0.001:0.1:20")
        yield Comparison("`quasispecies`, 2¹³ genotypes, 20 rates", scan, *imports)

        # What the checkout has built is fresh anywhere. The warm-up builds the rest.
        shutil.copytree(ROOT / "results", folder / "results")
        (folder / "Snakefile").write_text('rule all:\n    input: "Snakefile"\n')
        empty = "an empty Snakefile", seconds("-m", "snakemake", "--cores", "1")
        yield Comparison(
            "`run`, with all default studies already built", ours("run"), *empty, 1 / 1.5
        )
