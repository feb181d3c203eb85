"""Tables that look as if they held a law, or as if they held another one than they do."""

import numpy as np

from eigensweep.streams import stream


def measured(rng, *columns, noise=0.01):
    values = np.column_stack(columns)
    return values + noise * values.std(axis=0) * rng.standard_normal(values.shape)


def common_cause(rng):
    """Two variables with a correlation of 0.6 to 0.8."""
    return rng.normal(size=(1500, 1)) + rng.uniform(0.5, 0.8) * rng.normal(size=(1500, 2))


def two_modes(rng):
    """The second has 3% to 15% of the amplitude of the first."""
    time = np.linspace(0, 60, 800)
    strong, weak = np.sin(time), rng.uniform(0.03, 0.15) * np.sin(rng.uniform(2.1, 2.9) * time)
    return measured(rng, strong + weak, strong - weak)


def plateaus(rng):
    """Unrelated set points that are switched together, one to four times."""
    levels = rng.uniform(2, 9, (3, rng.integers(2, 6)))
    return measured(rng, *np.repeat(levels, 60, axis=1))


def doses(rng):
    """Six replicates of five doses, and readings that have nothing to do with them."""
    readings = measured(rng, *np.repeat(rng.uniform(2, 9, (3, 5)), 6, axis=1), noise=0.02)
    return np.column_stack([np.repeat([1, 2, 5, 10, 20], 6), readings])


def rare_events(rng):
    """Each variable is near zero unless it is large, so their products are nearly constant."""
    shape = rng.integers(100, 400), rng.integers(2, 4)
    return (rng.random(shape) < 0.1) * rng.normal(size=shape) + 0.01 * rng.normal(size=shape)


def narrow_exponential(rng):
    """Other curves fit as well. With a test of whether a law has the true form."""
    heat = rng.normal(203, 5, 17)
    table = {"T": heat, "p": np.exp(0.0206 * heat) * rng.normal(1, 0.003, heat.size)}
    return table, lambda law: set(law.coefficients) == {"T", "log(p)"}


def binding(rng):
    """total = bound + free on seven doses, which many short curves pass through too."""
    total = np.repeat([1, 2, 4, 8, 12, 20, 30], 4)
    bound = (total + 14 - np.sqrt((total + 14) ** 2 - 40 * total)) / 2
    bound, free = np.array([bound, total - bound]) * rng.normal(1, 0.015, (2, total.size))
    table = {"total": total, "bound": bound, "free": free}
    return table, lambda law: set(law.coefficients) in (set(table), {"(-bound + total)/free"})


WITHOUT_A_LAW = (common_cause, two_modes, plateaus, doses, rare_events)
HARD_TO_TELL = (narrow_exponential, binding)


def sample_lookalike(make, seed):
    return make(stream(seed, "lookalike", make.__name__))
