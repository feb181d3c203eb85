"""PySINDy on the suite's cases, graded as `discover` is.

uv venv peer && uv pip install -p peer pysindy cvxpy pandas
python -m benchmarks.suite_peer peer/bin/python [SEEDS [FIRST]]

It is told the number of laws, and whether it needs rates. `discover` is told neither.
"""

import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from eigensweep.discovery.expressions.formulas import parse, rate_name
from eigensweep.validation.suite import CASES, grade
from eigensweep.validation.suite.grading import Stated
from eigensweep.validation.suite.runs import summary


def runs(python, seeds="5", first="100"):
    command = [python, Path(__file__).parent / "peers" / "sindy_pi.py"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        for case in CASES.values():
            for seed in range(int(first), int(first) + int(seeds)):
                frame = case.sample(seed)
                job = {"table": frame.to_dict("list"), "laws": len(case.invariants)}
                print(json.dumps(job | {"rates": bool(case.hidden)}), file=peer.stdin, flush=True)
                answer, names = json.loads(peer.stdout.readline()), [*frame, *map(rate_name, frame)]
                laws = [Stated(parse(text, names, case.name)) for text in answer["formulas"]]
                marks = asdict(grade(case, laws, seed))
                del marks["ratios"]
                print(case.name, seed, *filter(marks.get, marks), flush=True)
                yield {"family": case.family, "seconds": answer["seconds"]} | marks


if __name__ == "__main__":
    print(summary(runs(*sys.argv[1:])))
