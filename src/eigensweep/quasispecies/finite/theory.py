"""The loss of a single peak's master, in the diffusion approximation."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import exprel, logsumexp


def log_loss_time(exact_copy: float, peak: float, size: float) -> float:
    """The logarithm of the mean generation at which the master is lost, without back mutation.

    The master's frequency x has the drift a = x′ - x and the variance b = x′(1 - x′)/N, with
    x′ = σQx/(1 + (σ - 1)x). The time is ∫₀¹dy ∫ᵧ¹dz (2/b) exp(S(z) - S(y)), where S′ = 2a/b.
    """
    edges = np.geomspace(1e-3 / size, 1, 2000)
    x, widths = np.sqrt(edges[1:] * edges[:-1]), np.diff(edges)
    following = peak * exact_copy * x / (1 + (peak - 1) * x)
    weights = 2 * size * widths / (following * (1 - following))
    rises = weights * (following - x)
    # S is taken as linear within a step, where it may change by thousands.
    log_steps = np.log(weights * exprel(-np.abs(rises))) + np.maximum(rises, 0)
    potential = np.cumsum(rises) - rises
    inner = np.logaddexp.accumulate((log_steps + potential)[::-1])[::-1] - potential
    return float(logsumexp(inner, b=widths))


def diffusion_threshold(length: int, peak: float, size: float, generations: int) -> float:
    """What `finite_threshold` should give on a single peak over a background of 1.

    The loss is a rare event whose rate rises steeply with μ. So the runs' thresholds have
    Gumbel's distribution, and at their mean the time is exp(γ) times the length of a run.
    """

    def excess(log_exact_copy: float) -> float:
        time = log_loss_time(math.exp(log_exact_copy), peak, size)
        return time - math.log(generations) - np.euler_gamma

    lowest, highest = -math.log(peak) - 10, -1e-12
    if excess(lowest) * excess(highest) >= 0:
        return math.nan
    return -math.expm1(brentq(excess, lowest, highest) / length)
