"""The error threshold of a single peak in closed form. It needs no numerical library."""

import math

from eigensweep.intervals import POSITIVE
from eigensweep.quasispecies.limits import Convention, check_convention, check_numbers


def single_peak_threshold(
    length: int,
    peak: float = 10.0,
    background: float = 1.0,
    *,
    peak_mortality: float = 0.0,
    background_mortality: float = 0.0,
    convention: Convention = "eigen",
) -> float:
    """The mutation rate per site past which the master is lost, or NaN if there is none.

    It neglects back mutation, so it becomes exact as the length grows. The critical chance of an
    exact copy is (P_b + D₀ - D_b)/P₀ for "eigen", and (1 + D₀ - D_b)/(1 + P₀ - P_b) for "kozyrev".
    For "crow-kimura" the threshold is the master's advantage in growth rate, over the length.

    Parameters
    ----------
    length
        The number of sites.
    peak, background
        The fitness of the master, and of every other sequence.
    peak_mortality, background_mortality
        Their death rates.
    convention
        How the matrix is built: "eigen", "kozyrev" or "crow-kimura".

    Returns
    -------
    float
        The threshold.

    Examples
    --------
    >>> from eigensweep.quasispecies import single_peak_threshold
    >>> round(single_peak_threshold(100, peak=10), 5)
    0.02276
    """
    check_convention(convention)
    POSITIVE.check(length, "length")
    check_numbers(
        peak=peak,
        background=background,
        peak_mortality=peak_mortality,
        background_mortality=background_mortality,
    )
    extra_deaths = peak_mortality - background_mortality
    advantage = peak - background - extra_deaths
    if advantage <= 0:
        return math.nan
    if convention == "crow-kimura":
        return advantage / length
    rival = (background if convention == "eigen" else 1) + extra_deaths
    if rival <= 0:
        return math.nan
    return -math.expm1(math.log(rival / (rival + advantage)) / length)
