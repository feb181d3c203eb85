"""The statistical checks of `discover` that take too long for the tests.

python -m benchmarks.validate_discovery recovery [NOISE [SYSTEM ...]]
python -m benchmarks.validate_discovery false_laws [KIND ...]
python -m benchmarks.validate_discovery coverage [NOISE]
python -m benchmarks.validate_discovery published
python -m benchmarks.validate_discovery scaling
"""

import resource
import sys
import time

import numpy as np
from scipy.signal import lfilter

from eigensweep import discover
from eigensweep.discovery import coefficient_error
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.request import Request
from eigensweep.streams import stream
from eigensweep.systems import SYSTEMS, find_system, sample_system
from eigensweep.systems.biology import published_lotka_volterra

SEEDS = 10
SETS = 100
SKIPPED = 200
UNRELATED = {
    "white": lambda steps: steps,
    "ar": lambda steps: lfilter([1], [1, -0.95], steps, axis=1),
    "walk": lambda steps: steps.cumsum(axis=1),
    "warming": lambda steps: curves(steps, lambda time, pace: 1 - np.exp(-4 * pace * time)),
    "waves": lambda steps: curves(steps, lambda time, pace: np.sin(40 * pace * time + 9 * pace)),
}


def curves(steps, shape):
    """One shape, with a pace for each variable and trajectory, under 2% noise."""
    time = (np.arange(steps.shape[1]) - SKIPPED).clip(0)[:, None] / (steps.shape[1] - SKIPPED)
    values = shape(time, np.exp(0.4 * steps[:, :1]))
    return values + 0.02 * values[:, SKIPPED:].std() * steps


def recovery(noise=0.01, *names):
    print("| System | Right laws and terms | Also within 2% | Median error |")
    for name in names or SYSTEMS:
        system, errors = find_system(name), []
        for seed in range(100, 100 + SEEDS):
            found = discover(sample_system(name, noise=float(noise), seed=seed), terms=system.terms)
            errors.append(coefficient_error(found, system.laws))
        right, close = np.isfinite(errors).sum(), np.less(errors, 0.02).sum()
        print(f"| {name} | {right} | {close} | {np.median(errors):.2%} |", flush=True)


def unrelated(kind, index):
    """2 to 5 variables and 50 to 1,000 rows, in one trajectory or in five."""
    rng = stream(0, "unrelated", kind, index)
    runs, rows = rng.choice([1, 1, 5]), rng.choice([50, 200, 500, 1000])
    steps = rng.standard_normal((runs, SKIPPED + rows // runs, rng.integers(2, 6)))
    return UNRELATED[kind](steps)[:, SKIPPED:]


def false_laws(*kinds):
    for kind in kinds or UNRELATED:
        laws = sum(bool(discover(unrelated(kind, 100 + index)).laws) for index in range(SETS))
        print(f"{kind}: a law in {laws} of {SETS} sets", flush=True)


def coverage(noise=0.05):
    """How often the errors of the coefficients cover the truth, given the right terms."""
    misses = []
    for name in ("rfmr", "lotka_volterra", "spring", "pendulum", "duffing", "henon_heiles"):
        (true,) = find_system(name).laws
        for seed in range(100, 100 + SEEDS):
            request = Request(sample_system(name, noise=float(noise), seed=seed), None)
            terms, theta = request.formulas(list(true), "terms"), np.array(list(true.values()))
            fit = linear_fit(request.select(None, None, terms).series, Options())(terms, theta)
            free = fit.errors > 0
            misses += list((fit.coefficients - theta / theta[~free])[free] / fit.errors[free])
    shares = (f"{np.mean(np.abs(misses) < errors):.0%}" for errors in (1, 2, 3))
    print(f"Of {len(misses)} coefficients, within 1, 2 and 3 errors:", *shares)


def published():
    for seed in range(SEEDS):
        frame = published_lotka_volterra(seed).to_dataframe()
        started = time.process_time()
        found = discover(frame)
        seconds = time.process_time() - started
        true = 0.02 * frame.x - 0.1 * np.log(frame.x) + 0.025 * frame.y - 0.2 * np.log(frame.y)
        correlation = abs(np.corrcoef(found.laws[0](frame), true)[0, 1])
        print(f"{seconds:.1f} s, |ρ| = {correlation:.6f}: {'; '.join(map(str, found.laws))}")


def oscillators(rows):
    """Ten variables on 100 trajectories: two springs, a total of three, and three strangers."""
    rng = stream(0, "oscillators")
    shape, times = (100, rows // 100), np.linspace(0, 30, rows // 100)
    columns = []
    for frequency in (1, 1.7):
        size, phase = rng.uniform(0.5, 2, (100, 1)), frequency * times + rng.uniform(0, 7, (100, 1))
        columns += [size * np.cos(phase), frequency * size * np.sin(phase)]
    first, second, *strangers = rng.standard_normal((5, *shape))
    states = np.stack([*columns, first, second, 5 - first - second, *strangers], axis=-1)
    states += 0.01 * rng.standard_normal(states.shape)
    return states


def scaling():
    discover(oscillators(2000))
    for rows in (10**4, 10**5, 10**6):
        states = oscillators(rows)
        started = time.process_time()
        found = discover(states)
        seconds = time.process_time() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{rows:,} rows: {seconds:.1f} s, peak {peak:.2f} GB:", *found.laws, sep="\n  ")


if __name__ == "__main__":
    checks = {
        check.__name__: check for check in (recovery, false_laws, coverage, published, scaling)
    }
    checks[sys.argv[1]](*sys.argv[2:])
