"""What the comparison accepts."""

from typing import Literal

from eigensweep.intervals import Interval

Method = Literal["pca", "ratio", "paper", "power", "discover", "neural"]

LABELS = {
    "pca": "smallest principal component",
    "ratio": "ratio, no adversary",
    "paper": "paper's step",
    "power": "power step",
    "discover": "discover",
    "neural": "network",
}
SAMPLES = Interval(20, 10**5, "[]", "a trajectory has that many samples")
TRAJECTORIES = Interval(6, 100, "[]", "a dataset has that many trajectories")
