"""Print the table of docs/benchmarks.md. All runs on one thread unless a row says otherwise."""

import os
import sys
from importlib import import_module
from pathlib import Path

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import numba  # noqa: E402 (the thread limits have to be set first)

every = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
if unknown := set(sys.argv[1:]) - set(every):
    sys.exit(f"{', '.join(unknown)}: no such benchmark: choose from {', '.join(every)}.")

print("| Job | Time | Baseline | Its time | Ratio | Goal |\n|---|--:|---|--:|--:|--:|")
for name in sys.argv[1:] or every:
    numba.set_num_threads(1)
    for comparison in import_module(f"benchmarks.bench_{name}").comparisons():
        print(comparison.row(), flush=True)
