"""The RFMR example of section IV of the paper: its parameters, and the iterates that it prints."""

from typing import Any

PARAMETERS: dict[str, Any] = {
    "rates": (2, 5, 5, 0, 1),
    "start": (0.71, 0.9, 0.28, 0.8, 0.76),
    "time_step": 0.001,
    "samples": 2000,
    "noise_variance": 1e-5,
    "surrogate_variance": 2e-5,
}
PRINTED_START = (-0.12, 0.20, 0.41, 0.76, 0.45)
PRINTED_ITERATES = ((0.43, 0.45, 0.43, 0.47, 0.45), (0.46, 0.44, 0.44, 0.45, 0.44))
