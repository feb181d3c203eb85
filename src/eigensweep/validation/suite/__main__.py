"""Grades `discover`, with default settings, on the cases or on the controls.

python -m eigensweep.validation.suite cases [NAME or FAMILY ...] [--seeds 2] [--first 0]
python -m eigensweep.validation.suite controls [NAME ...] [--seeds 40]
"""

import argparse

from eigensweep.validation.suite.runs import on_cases, on_controls, summary

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("part", choices=["cases", "controls"])
parser.add_argument("names", nargs="*")
parser.add_argument("--seeds", type=int, default=2, help="how many")
parser.add_argument("--first", type=int, default=0, help="the first seed")
options = parser.parse_args()
runs = on_cases if options.part == "cases" else on_controls
print(summary(runs(options.names, range(options.first, options.first + options.seeds))))
