"""The parts from which cases are made, and their register."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.integrate import solve_ivp
from scipy.linalg import null_space

from eigensweep.arrays import Floats
from eigensweep.validation.suite.case import Case, Function, Simulator, rng_for

CASES: dict[str, Case] = {}


def add(
    name: str, family: str, variables: str, simulate: Simulator, *invariants: Function, **more: Any
) -> None:
    CASES[name] = Case(name, family, tuple(variables.split()), simulate, invariants, **more)


def vary(base: str, name: str, family: str, **changes: Any) -> None:
    CASES[name] = replace(CASES[base], name=name, family=family, **changes)


def orbits(velocity: Function, *box: tuple[float, float], fix: Function | None = None) -> Simulator:
    """Runs that start uniformly in `box`. `fix` may then move the starts."""

    def simulate(rng: Generator, runs: int, times: Floats) -> Floats:
        starts = np.array([rng.uniform(low, high, runs) for low, high in box])
        starts = np.array(fix(*starts)) if fix else starts
        solution = solve_ivp(
            lambda _, state: np.ravel(velocity(*state.reshape(starts.shape))),
            (0, times[-1]),
            starts.ravel(),
            "DOP853",
            times,
            rtol=1e-8,
            atol=1e-10,
        )
        return solution.y.reshape(*starts.shape, times.size)

    return simulate


def hamilton(energy: Function, mass: float = 1.0) -> Function:
    """The flow of positions, then momenta (or velocities, given a mass), by complex steps."""

    def velocity(*state: Floats) -> Floats:
        n = len(state)
        slopes = energy(*(np.array(state)[:, None] + 1e-30j * np.eye(n)[..., None])).imag * 1e30
        return np.concatenate([slopes[n // 2 :], -slopes[: n // 2]]) / mass

    return velocity


def add_hamiltonian(
    name: str,
    family: str,
    variables: str,
    energy: Function,
    box: list[tuple[float, float]],
    *others: Function,
    mass: float = 1.0,
    **more: Any,
) -> None:
    add(name, family, variables, orbits(hamilton(energy, mass), *box), energy, *others, **more)


def add_network(name: str, reactions: Sequence[str], *others: Function, **more: Any) -> None:
    """Mass action, from lines such as "A + B = C" (reversible) or "C > A + D".

    `others` are nonlinear invariants, as functions of the rates and a dict of the species.
    """
    steps = []
    for line in reactions:
        left, right = (side.split(" + ") for side in line.replace(" > ", " = ").split(" = "))
        steps += [(left, right), (right, left)] if " = " in line else [(left, right)]
    species = list(dict.fromkeys(s for left, right in steps for s in left + right))
    used, made = (
        np.array([[step[at].count(s) for s in species] for step in steps]) for at in (0, 1)
    )
    rates = rng_for(name).lognormal(-0.3, 0.5, (len(steps), 1))
    slots = np.array([[*map(species.index, left), -1, -1][:3] for left, _ in steps])

    def velocity(*x: Floats) -> Floats:
        return (made - used).T @ (rates * np.array([*x, np.ones_like(x[0])])[slots].prod(axis=1))

    totals = [lambda *x, w=w: w @ np.array(x) for w in null_space(made - used).T]
    totals += [lambda *x, g=g: g(rates[:, 0], dict(zip(species, x, strict=True))) for g in others]
    box = [(0.05, 2.3)] * len(species)
    add(name, "linear", " ".join(species), orbits(velocity, *box), *totals, **more)


def _catalysis(enzyme: str, substrate: str, product: str) -> list[str]:
    bound = f"{substrate}_{enzyme}"
    return [f"{enzyme} + {substrate} = {bound}", f"{bound} > {enzyme} + {product}"]


def phosphorylation_cycle(kinase: str, phosphatase: str, *forms: str) -> list[str]:
    pairs = pairwise(forms)
    return [r for a, b in pairs for r in _catalysis(kinase, a, b) + _catalysis(phosphatase, b, a)]


def carriers(count: int, states: int) -> list[str]:
    """Carriers that each pass through a ring of states, as they hand groups to each other."""
    rng = rng_for("carriers", count)
    steps = [
        [(f"c{i}s{j}", f"c{i}s{(j + 1) % states}") for j in range(states)] for i in range(count)
    ]
    lines = [f"{a} > {b}" for ring in steps for a, b in ring]
    for i, ring in enumerate(steps):
        for a, b in ring[::2]:
            c, d = steps[(i + rng.integers(1, count)) % count][rng.integers(states)]
            lines.append(f"{a} + {d} = {b} + {c}")
    return lines


def level_sets(draw: Function, low: float, high: float) -> Simulator:
    """Unordered points: `draw(rng, level, n)` gives n candidates, with NaN for those refused."""

    def simulate(rng: Generator, runs: int, times: Floats) -> Floats:
        drawn = [np.array(draw(rng, c, 200 * times.size)) for c in rng.uniform(low, high, runs)]
        return np.stack([x[:, ~np.isnan(x).any(axis=0)][:, : times.size] for x in drawn], axis=1)

    return simulate
