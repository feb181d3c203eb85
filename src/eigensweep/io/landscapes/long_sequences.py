"""Single mutants, or scattered multiple ones, as a landscape of independent sites."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError
from eigensweep.io.landscapes.alphabets import MARKS, given_letters, real_alphabet
from eigensweep.io.landscapes.libraries import VariantLibrary
from eigensweep.io.landscapes.measured import MeasuredLandscape
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.scores import as_fitness, describe_scale
from eigensweep.io.landscapes.spectra import substitution
from eigensweep.quasispecies.mutation import AMINO_ACIDS
from eigensweep.quasispecies.sites.landscape import IndependentSites
from eigensweep.spelling import option
lazy from eigensweep.quasispecies.sites.additive import fit_additive

DEAD = 0.01  # in a fit of logarithms, the share of the wild type's fitness that stands for 0


def on_independent_sites(
    library: VariantLibrary, options: LandscapeOptions, notes: list[str]
) -> MeasuredLandscape:
    if options.mortality is not None or options.growth_rates:
        raise InputError(f"mortality and growth rates need {option('space', 'full')}.")
    assumed = [describe_scale(library.values.iloc[:, 0], options)]
    alphabet = _alphabet(library, options)
    library = _within(library, alphabet, notes)
    has_wildtype = "" not in library.wildtype.values()
    # The commonest letters of a library that is spread over its space may be no variant of it.
    is_anchored = has_wildtype and not (library.is_consensus and library.is_spread)
    if (library.changes.letter == library.changes.position.map(library.wildtype)).any():
        is_anchored = False  # each site scores the wild type's letter on its own
    if is_anchored:
        library = library.with_wildtype_row(options, notes)
    elif options.wildtype_fitness is not None:
        raise InputError(
            f"{option('wildtype_fitness')}: the scores are not relative to one wild type: leave it "
            f"out, or give {option('wildtype')}."
        )
    changes, varying = library.changes, set(library.changes.position.tolist())
    positions = pd.Index([position for position in library.wildtype if position in varying])
    letters = pd.Index(alphabet)
    cells = positions.get_indexer(changes.position) * len(letters) + letters.get_indexer(
        changes.letter
    )
    fitness = as_fitness(library.values.iloc[:, 0], options)
    level = fitness[library.counts.argmin()] if is_anchored else 1.0
    if level == 0:
        raise InputError(
            f"the wild type has fitness 0: if the scores are logarithms, give their base with "
            f"{option('log_fitness')}, and else its score with {option('wildtype_fitness')}."
        )
    factors, explained = np.full((len(positions), len(letters)), np.nan), dict[str, float]()
    if library.counts.max() == 1:
        factors.flat[cells] = fitness[changes.row] / level
        assumed.append(
            "Sites are independent: a genotype's fitness is the product of its mutations' effects."
        )
    else:
        cell, columns = np.unique(cells, return_inverse=True)
        factors.flat[cell], shift, explained = _fitted(
            changes.row.to_numpy(), columns, fitness / level, is_anchored, assumed
        )
        level *= shift
    wildtype = [library.wildtype[position] for position in positions.tolist()]
    own = np.array(alphabet) == np.array(wildtype)[:, None]
    assumed.append(_fill(factors, own, level, options))
    factors[0] *= level
    landscape = IndependentSites(
        factors,
        alphabet=alphabet,
        site_rates=options.site_rates,
        substitution=substitution(alphabet, options),
        codons=options.codons,
        wildtype=wildtype if has_wildtype else None,
        positions=positions.tolist(),
        fecundity=options.fecundity,
    )
    notes.insert(
        1, f"{len(positions):,} sites were measured, and have {len(alphabet)} letters each."
    )
    if library.is_consensus:
        notes.append(f"No {option('wildtype')} is given, so the commonest letters stand for it.")
    if constant := len(library.wildtype) - len(positions):
        assumed.append(f"Sites without a measured substitution are left out: {constant:,}.")
    landscape.assumed = " ".join(assumed)
    return MeasuredLandscape(landscape, notes + assumed, explained)


def _alphabet(library: VariantLibrary, options: LandscapeOptions) -> list[str]:
    if given := given_letters(options):
        return list(dict.fromkeys(given.upper()))
    sites = set(map(frozenset, library.alphabets.values()))
    letters = {letter for site in sites for letter in site if len(letter) == 1} - MARKS
    if real := real_alphabet([site & letters for site in sites], options):
        return real
    is_protein = options.alphabet is None and len(letters & set(AMINO_ACIDS)) > 15
    return list(AMINO_ACIDS) if is_protein else sorted(letters)


def _within(library: VariantLibrary, alphabet: list[str], notes: list[str]) -> VariantLibrary:
    """Without the variants that no substitution among these letters makes."""
    changes = library.changes
    outside = [at for at, letter in library.wildtype.items() if letter not in ("", *alphabet)]
    strange = changes[~changes.letter.isin(alphabet) | changes.position.isin(outside)]
    if strange.empty:
        return library
    kept = np.bincount(strange.row, minlength=len(library.values)) == 0
    changes = changes[kept[changes.row]]
    if changes.empty:
        raise InputError(
            f"no mutation stays within {''.join(alphabet)}: give {option('alphabet')}."
        )
    marks = {*strange.letter, *(library.wildtype[at] for at in strange.position)} - {"", *alphabet}
    notes.append(
        f"{(~kept).sum():,} variants were set aside, as they have a stop, a gap or another letter "
        f"outside the alphabet: {' '.join(sorted(marks)[:10])}"
    )
    rows = (kept.cumsum() - 1)[changes.row]
    return replace(library, values=library.values[kept], changes=changes.assign(row=rows))


def _fitted(
    rows: Integers, columns: Integers, fitness: Floats, is_anchored: bool, assumed: list[str]
) -> tuple[Floats, float, dict[str, float]]:
    """The factor of each mutation, that of the wild type, and how much the fit explains."""
    if fitness.min() == 0:
        fitness = np.maximum(fitness, DEAD * (1 if is_anchored else fitness.max()))
        assumed.append(f"The fit counts fitness below {DEAD:.0%} of the wild type's as that.")
    fit = fit_additive(rows, columns, np.log(fitness), is_anchored=is_anchored)
    assumed.append(
        f"Sites are independent, by an additive fit of log fitness. It explains "
        f"{fit.explained:.1%} of the variance among the {fit.multiple_mutants:,} multiple "
        f"mutants, and {fit.explained_held_out:.1%} among those held out of it."
    )
    explained = {"explained": fit.explained, "explained_held_out": fit.explained_held_out}
    return np.exp(fit.effects), np.exp(fit.intercept), explained


def _fill(factors: Floats, own: NDArray[np.bool_], level: float, options: LandscapeOptions) -> str:
    """Fill the gaps over (site, letter), of which `own` marks the wild type, and say how."""
    scored = factors[own & ~np.isnan(factors)]
    factors[own & np.isnan(factors)] = np.median(scored) if scored.size else 1
    if not (gaps := np.isnan(factors)).any():
        return "Every substitution was measured."
    if options.missing is None:
        others = np.ma.masked_array(factors, gaps | own)
        mean = np.ma.exp(np.ma.log(others).mean(axis=1)) if options.base else others.mean(axis=1)
        # What was not measured must not pass for an improvement.
        ceiling = factors.min(axis=1, where=own, initial=np.inf)
        fill = np.minimum(mean.filled(0), ceiling)[:, None]
        fate = "have the mean score of their site's others, but at most the wild type's"
        fate += f": {option('missing', 0)} makes them lethal"
    else:
        fill = options.missing / level
        fate = f"have fitness {options.missing:g}" if options.missing else "are lethal"
    np.copyto(factors, fill, where=gaps)
    return f"{gaps.sum():,} of {(~own).sum():,} substitutions were not measured, and {fate}."
