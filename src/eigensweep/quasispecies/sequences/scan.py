"""Equilibria of a sequence landscape along the mutation rate."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eigensweep.arrays import Labelled, flags, labelled
from eigensweep.errors import InputError, check_kind
from eigensweep.intervals import Interval
from eigensweep.linalg.status import Status
from eigensweep.machine import machine_bytes
from eigensweep.progress import track
from eigensweep.quasispecies.conventions import FITNESS_SCALES
from eigensweep.quasispecies.protocol import ScanOptions
from eigensweep.quasispecies.sequences.census import Count
from eigensweep.quasispecies.sequences.model import SequenceModel
from eigensweep.quasispecies.sequences.reduced_basis import MAX_GROUPS, DenseScan, Modes
from eigensweep.quasispecies.sequences.solver import Equilibrium, SequenceSolver
from eigensweep.quasispecies.sequences.space import SHARED_SIZES, solver_bytes
from eigensweep.quasispecies.summaries import class_variables, diversity_variables, growth_variable

COMMONEST = Interval(1, 1000, "[]", "that many genotypes are listed")
DENSE_SCAN = 30  # rates from which a shared basis pays
DISTRIBUTION = "frequency of the genotype, in the order of the flattened fitness array"


def scan_sequences(
    model: SequenceModel, mutation_rate: ArrayLike, options: ScanOptions
) -> xr.Dataset:
    rates, rare = model.check_rates(mutation_rate), options.resolve_rare
    check_kind(options.distribution, int | np.bool_ | None, "distribution", "True or False")
    check_room(model.size, rates.size if options.distribution else 0)
    if rare is None:
        rare = options.distribution or model.size < SHARED_SIZES.start
    commonest = COMMONEST.whole(options.commonest, "commonest")
    solver = SequenceSolver(model, replace(options, commonest=commonest, resolve_rare=rare))
    solved = _solve_all(solver, np.unique(rates).tolist())
    found = [solved[rate] for rate in rates.tolist()]
    rate = "mutation_rate"
    variables = {
        **growth_variable(rate, [e.value for e in found]),
        **population_variables(rate, [e.count for e in found], model, solver.census.commonest),
        **_accuracy_variables(found),
    }
    if options.spectral_gap:
        variables["spectral_gap"] = labelled(
            rate, [e.gap for e in found], "Perron value less the next eigenvalue"
        )
    if options.distribution:
        unknown = np.broadcast_to(np.nan, model.landscape.fitness.size)
        rows = np.array([e.count.distribution if e.count else unknown for e in found])
        variables["distribution"] = labelled(f"{rate} genotype", rows, DISTRIBUTION)
    coordinates = {rate: labelled(rate, rates, "mutation rate per site")}
    return xr.Dataset(variables, coordinates, model_attributes(model))


def check_room(genotypes: int, distributions: int) -> None:
    if solver_bytes(genotypes) + 16 * distributions * genotypes > machine_bytes():
        raise InputError(
            f"distribution: {distributions} sets of {genotypes:,} frequencies do not fit in this "
            "machine's memory: ask for fewer."
        )


def _solve_all(solver: SequenceSolver, rates: list[float]) -> dict[float, Equilibrium]:
    model, solved = solver.model, dict[float, Equilibrium]()
    plain = not (solver.options.resolve_rare or solver.options.spectral_gap)
    if plain and Modes.exist(model) and len(rates) >= DENSE_SCAN and model.size in SHARED_SIZES:
        modes = Modes(model)
        highest = math.inf if model.convention == "crow-kimura" else 1 / modes.fastest
        shared = [rate for rate in rates if rate <= highest and not solver.is_weak(rate)]
        if modes.count <= MAX_GROUPS and len(shared) >= DENSE_SCAN:
            solved.update(track(DenseScan(solver, modes).solve(shared), "rates", len(shared)))
    rest = [r for r in rates if r not in solved or solved[r].status != Status.CONVERGED]
    return solved | dict(zip(rest, solver.map(solver, rest), strict=True))


def population_variables(
    dim: str, counts: Sequence[Count | None], model: SequenceModel, listed: int
) -> dict[str, Labelled]:
    """Summaries along `dim`. Where there is no count they are NaN, or empty names."""
    landscape = model.landscape
    unknown = Count(
        np.full(landscape.length + 1, np.nan),
        math.nan,
        math.nan,
        np.zeros(listed, np.int64),
        np.full(listed, np.nan),
    )
    rows = [count or unknown for count in counts]
    shares = np.array([row.commonest_frequency for row in rows])
    names = np.where(np.isnan(shares), "", landscape.genotypes([row.commonest for row in rows]))
    variables = {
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
    if model.unmeasured_classes:
        meaning = "frequency of the genotypes with an unmeasured letter"
        variables["unmeasured_frequency"] = labelled(dim, [r.unmeasured for r in rows], meaning)
    return variables


def model_attributes(model: SequenceModel) -> dict[str, str | int]:
    landscape, sentences = model.landscape, {site.mutation.describe() for site in model.sites}
    if len(sentences) > 1:
        sentences = {"The mutation rate is per site, and is shared among that site's letters."}
    fitness_scale, losses = landscape.assumed or FITNESS_SCALES[model.convention], []
    if any(site.loses for site in model.sites):
        fate = "is lethal" if model.unmeasured_classes else "is removed at birth"
        stops = " or a stop codon" if landscape.codons else ""
        losses.append(f"A mutant with an unmeasured letter{stops} {fate}.")
    return {
        "convention": model.convention,
        "assumptions": " ".join([fitness_scale, *sentences, *losses]),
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
