"""The long checks behind docs/neural-and-drift.md.

python -m benchmarks.validate_neural_and_drift recovery MODEL SEEDS SYSTEM...
python -m benchmarks.validate_neural_and_drift false_alarms MODEL SETS CONTROL...
python -m benchmarks.validate_neural_and_drift gain SEEDS
"""

import resource
import sys
import time

import numpy as np
from scipy.stats import spearmanr

from eigensweep import discover
from eigensweep.discovery.expressions.formulas import combine, parse
from eigensweep.discovery.results.law import values_of
from eigensweep.systems import find_system, sample_system
from eigensweep.systems.biology import published_lotka_volterra
from eigensweep.validation.suite import Case, grade
from eigensweep.validation.suite.builders import hamilton, orbits

FIRST_SEED = 300
DRIFTING = ("moving_protein", "sizer", "damped_pendulum")


def _sample(name, seed):
    return published_lotka_volterra(seed) if name == "published" else sample_system(name, seed=seed)


def recovery(model, seeds, *names):
    """Correlations with the truth on a fresh dataset. For a network they are its own."""
    print("System, seed, laws, Spearman, Pearson, CPU s, peak MB, law, drift")
    for name in names:
        system = find_system("lotka_volterra" if name == "published" else name)
        terms = [parse(term, system.variables, "law") for term in system.laws[0]]
        for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
            data, fresh = _sample(name, seed), _sample(name, seed + 1000)
            started = time.process_time()
            laws = discover(data, model=model, drift=name in DRIFTING, seed=seed).laws
            seconds = time.process_time() - started
            true = values_of(combine(system.laws[0].values(), terms), fresh)
            found = (laws[0].network or laws[0])(fresh) if laws else np.arange(true.size)
            print(
                f"{name} {seed} {len(laws)} {abs(spearmanr(found, true).statistic):.4f}",
                f"{abs(np.corrcoef(found, true)[0, 1]):.4f} {seconds:.1f}",
                resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000,
                *(f"{law}; {law.drift or law.kind}" for law in laws),
                flush=True,
            )


def false_alarms(model, sets, *names):
    """In turn one trajectory of 400 rows, and eight of 100."""
    for name in names:
        laws = hints = 0
        for seed in range(FIRST_SEED, FIRST_SEED + int(sets)):
            runs, samples = (1, 400) if seed % 2 else (8, 100)
            data = sample_system(name, trajectories=runs, samples=samples, seed=seed)
            found = discover(data, model=model, seed=seed)
            laws, hints = laws + bool(found.laws), hints + any("drifts" in h for h in found.hints)
        print(f"{name}: of {sets} sets, {laws} give a law and {hints} a drift", flush=True)


def _bumpy_well(seed):
    """A parabola with six random bumps, which has no short formula."""
    rng = np.random.default_rng(seed)
    bumps = list(zip(rng.uniform(-0.3, 0.3, 6), rng.uniform(-2, 2, 6), strict=True))

    def energy(x, v):
        return (x**2 + v**2) / 2 + sum(h * np.exp(-6 * (x - at) ** 2) for h, at in bumps)

    runs = orbits(hamilton(energy), (-0.5, 0.5), (1.2, 2.6))
    return Case("bumpy_well", "", ("x", "v"), runs, (energy,), duration=15)


def gain(seeds):
    """The suite's ratio on fresh runs, of the law that each model gives for a bumpy well."""
    for seed in range(FIRST_SEED, FIRST_SEED + int(seeds)):
        case = _bumpy_well(seed)
        for model in ("terms", "neural"):
            laws = discover(case.sample(seed), model=model, rates=False).laws
            print(seed, model, np.round(grade(case, laws, seed).ratios, 3), laws, flush=True)


if __name__ == "__main__":
    checks = {check.__name__: check for check in (recovery, false_alarms, gain)}
    checks[sys.argv[1]](*sys.argv[2:])
