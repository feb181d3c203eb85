"""Equilibria of a sequence landscape along the mutation rate."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Labelled, flags, labelled
from eigensweep.errors import InputError, check_kind
from eigensweep.intervals import Interval
from eigensweep.linalg.status import Status
from eigensweep.machine import machine_bytes
from eigensweep.progress import track
from eigensweep.quasispecies.limits import Convention
from eigensweep.quasispecies.protocol import ScanOptions
from eigensweep.quasispecies.sequences.census import Count
from eigensweep.quasispecies.sequences.genotypes import Genotypes
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.reduced_basis import MAX_GROUPS, DenseScan, Modes
from eigensweep.quasispecies.sequences.solver import Equilibrium, SequenceSolver
from eigensweep.quasispecies.sequences.space import SHARED_SIZES, solver_bytes
from eigensweep.quasispecies.summaries import class_variables, diversity_variables, growth_variable

COMMONEST = Interval(1, 1000, "[]", "that many genotypes are listed")
DENSE_SCAN = 30  # rates from which a shared basis pays
DISTRIBUTION = "frequency of the genotype, in the order of the flattened fitness array"


def scan_sequences(
    landscape: Genotypes,
    mutation_rate: ArrayLike,
    convention: Convention,
    options: ScanOptions,
) -> xr.Dataset:
    commonest, distribution, spectral_gap, resolve_rare = astuple(options)
    model = SequenceModel(landscape, convention)
    rates = model.check_rates(mutation_rate)
    commonest = COMMONEST.whole(commonest, "commonest")
    check_kind(distribution, int | np.bool_ | None, "distribution", "True or False")
    check_room(model.size, rates.size if distribution else 0)
    if spectral_gap and not model.symmetric:
        raise InputError("spectral_gap: needs a symmetric substitution matrix: leave it out.")
    if resolve_rare is None:
        resolve_rare = distribution or model.size < SHARED_SIZES.start
    solver = SequenceSolver(
        model, commonest=commonest, rare=resolve_rare, gap=spectral_gap, distribution=distribution
    )
    solved = _solve_all(solver, np.unique(rates).tolist())
    found = [solved[rate] for rate in rates.tolist()]
    rate = "mutation_rate"
    variables = {
        **growth_variable(rate, [e.value for e in found]),
        **population_variables(rate, [e.count for e in found], landscape, solver.census.commonest),
        **_accuracy_variables(found),
    }
    if spectral_gap:
        variables["spectral_gap"] = labelled(
            rate, [e.gap for e in found], "Perron value less the next eigenvalue"
        )
    result = xr.Dataset(
        variables,
        {rate: labelled(rate, rates, "mutation rate per site")},
        {"convention": convention} | landscape_attributes(landscape),
    )
    if distribution:
        unknown = np.broadcast_to(np.nan, model.size)
        rows = [unknown if e.distribution is None else e.distribution for e in found]
        result["distribution"] = labelled(f"{rate} genotype", rows, DISTRIBUTION)
    return result


def check_room(genotypes: int, distributions: int) -> None:
    if solver_bytes(genotypes) + 16 * distributions * genotypes > machine_bytes():
        raise InputError(
            f"distribution: {distributions} sets of {genotypes:,} frequencies do not fit in this "
            "machine's memory: ask for fewer."
        )


def _solve_all(solver: SequenceSolver, rates: list[float]) -> dict[float, Equilibrium]:
    model, solved = solver.model, dict[float, Equilibrium]()
    plain = model.symmetric and not (solver.rare or solver.wants_gap)
    if plain and len(rates) >= DENSE_SCAN and model.size in SHARED_SIZES:
        modes = Modes(model)
        highest = math.inf if model.convention == "crow-kimura" else 1 / modes.fastest
        shared = [rate for rate in rates if 0 < rate <= highest]
        if modes.count <= MAX_GROUPS and len(shared) >= DENSE_SCAN:
            solved.update(track(DenseScan(solver, modes).solve(shared), "rates", len(shared)))
    rest = [rate for rate in rates if rate not in solved]
    return solved | dict(zip(rest, solver.map(solver, rest), strict=True))


def population_variables(
    dim: str, counts: Sequence[Count | None], landscape: Genotypes, listed: int
) -> dict[str, Labelled]:
    """Summaries along `dim`. Where there is no count they are NaN, or empty names."""
    unknown = Count(
        math.nan,
        np.full(landscape.length + 1, np.nan),
        math.nan,
        math.nan,
        np.zeros(listed, np.int64),
        np.full(listed, np.nan),
    )
    rows = [count or unknown for count in counts]
    shares = np.array([row.commonest_frequency for row in rows])
    names = np.where(np.isnan(shares), "", landscape.genotypes([row.commonest for row in rows]))
    return {
        **class_variables(dim, np.array([row.class_frequency for row in rows])),
        **diversity_variables(
            dim,
            np.array([r.entropy for r in rows]),
            np.array([r.participation_ratio for r in rows]),
        ),
        "most_frequent": labelled(dim, names[:, 0], "the commonest genotype"),
        "commonest": labelled(f"{dim} rank", names, "the commonest genotypes"),
        "commonest_frequency": labelled(f"{dim} rank", shares, "their frequencies"),
    }


def landscape_attributes(landscape: Genotypes) -> dict[str, str | int]:
    return {
        "master": landscape.genotype(landscape.master),
        "genotypes": landscape.fitness.size,
        "missing_genotypes": 0 if landscape.missing is None else int(landscape.missing.sum()),
    }


def _accuracy_variables(found: list[Equilibrium]) -> dict[str, Labelled]:
    rate = "mutation_rate"
    return {
        "residual": labelled(rate, [e.residual for e in found], "relative residual"),
        "frequency_error": labelled(
            rate, [e.error for e in found], "estimate of the frequencies' summed absolute error"
        ),
        "rare_resolved": labelled(
            rate,
            np.array([e.rare_resolved for e in found], np.int8),
            "1 if even the rarest frequency is right to 1e-6 of itself",
        ),
        "status": flags(
            rate, [e.status for e in found], "how far the equilibrium can be trusted", Status
        ),
    }
