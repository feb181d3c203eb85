"""A combinatorial library as a landscape on the full space."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from eigensweep.arrays import Floats, Integers
from eigensweep.errors import InputError
from eigensweep.io.landscapes.alphabets import given_letters, real_alphabet
from eigensweep.io.landscapes.genotypes import Locus
from eigensweep.io.landscapes.libraries import GenotypeLibrary
from eigensweep.io.landscapes.measured import MeasuredLandscape
from eigensweep.io.landscapes.options import LandscapeOptions
from eigensweep.io.landscapes.scores import as_fitness, describe_scale
from eigensweep.io.landscapes.spectra import substitution
from eigensweep.quasispecies.sequences.landscape import SequenceLandscape
from eigensweep.quasispecies.sequences.lumped import OTHERS, LumpedLandscape
from eigensweep.quasispecies.sequences.space import MAX_GENOTYPES, SITES, check_space
from eigensweep.spelling import option

SENSE_CODONS = 61


def on_full_space(
    library: GenotypeLibrary, options: LandscapeOptions, notes: list[str]
) -> MeasuredLandscape:
    scores, *deaths = (library.values[name] for name in library.values)
    fitness = as_fitness(scores, options)
    by_position, alphabet = _with_alphabet(library.sites, options)
    sites = _without_long_flanks(by_position, notes)
    measured = tuple(len(site.letters) for site in sites)
    if alphabet and (options.missing or (options.growth_rates and options.missing == 0)):
        sites = _with_unmeasured_letters(sites, alphabet, fitness.max(), options)
    shape = tuple(len(site.letters) for site in sites)
    check_space(shape, "genotypes")
    index = np.ravel_multi_index([site.codes for site in sites], shape)
    absent = _spread(False, index, shape, True)
    arrays = (
        _spread(fitness, index, shape, options.missing or 0.0),
        _spread(deaths[0], index, shape, deaths[0].max()) if deaths else 0.0,
    )
    keys: dict[str, Any] = {
        "site_rates": options.site_rates,
        "alphabets": [site.letters for site in sites],
    }
    landscape: SequenceLandscape
    if alphabet and OTHERS not in alphabet and any(OTHERS in site.letters for site in sites):
        landscape = LumpedLandscape(*arrays, whole=alphabet, **keys)
        notes.append(f"In a genotype's name, {OTHERS} is any letter not measured at that site.")
    else:
        landscape = SequenceLandscape(
            *arrays,
            substitution=substitution(alphabet or max(keys["alphabets"], key=len), options),
            missing=absent if absent.any() and options.missing is None else None,
            full_alphabet=alphabet,
            codons=options.codons,
            **keys,
        )
    notes.insert(1, _describe(measured))
    assumed = [
        describe_scale(scores, options),
        *_lethal_ancestor(landscape, index, fitness, options),
    ]
    fate = "are lethal" if options.missing is None else f"have fitness {options.missing:g}"
    if absent.any():
        total = absent.size if landscape.multiplicity is None else int(landscape.multiplicity.sum())
        assumed.append(f"{total - len(index):,} of {total:,} genotypes are missing, and {fate}.")
    if absent.sum() == 1 and not library.wildtype:
        assumed.append(
            f"If {landscape.genotype(int(absent.argmax()))} is the wild type, give it with "
            f"{option('wildtype')}."
        )
    if not absent.any() and not (alphabet and min(set(shape) - {1}) < len(alphabet)):
        assumed.append("Every genotype was measured.")
    landscape.assumed = " ".join(assumed)
    return MeasuredLandscape(landscape, notes + assumed, fecundity=options.fecundity)


def _with_alphabet(
    sites: dict[Hashable, Locus], options: LandscapeOptions
) -> tuple[dict[Hashable, Locus], list[str] | None]:
    """The sites with the letters that need a place in the array, and all that mutation makes."""
    varying = {at: site for at, site in sites.items() if len(site.letters) > 1}
    seen = {letter for site in varying.values() for letter in site.letters}
    if given := given_letters(options):
        alphabet = list(dict.fromkeys(given if seen <= set(given) else given.upper()))
        if len(alphabet) ** len(sites) <= MAX_GENOTYPES:
            return {at: site.spelt(site.letters, alphabet) for at, site in sites.items()}, alphabet
    elif real := real_alphabet((site.letters for site in sites.values()), options):
        alphabet = sorted({*real, *seen})
    else:
        return sites, None
    return sites, alphabet


def _with_unmeasured_letters(
    sites: list[Locus], alphabet: list[str], best: float, options: LandscapeOptions
) -> list[Locus]:
    """With a place for the letters that `missing` lets live: one for all, if they are alike."""
    is_even = options.spectrum is None and options.transitions is None and not options.codons
    is_lumped = is_even and (options.missing or 0) < best and OTHERS not in alphabet

    def grown(letters: list[str]) -> list[str]:
        if len(letters) == 1:
            return letters
        return [*letters, OTHERS] if is_lumped and len(letters) < len(alphabet) - 1 else alphabet

    sites = [site.spelt(site.letters, grown(site.letters)) for site in sites]
    sizes = [len(site.letters) for site in sites if len(site.letters) > 1]
    try:
        check_space([SENSE_CODONS] * len(sizes) if options.codons else sizes, "genotypes")
    except InputError:
        raise InputError(
            f"{option('missing')}: lets the unmeasured letters live at {len(sizes)} sites, which "
            f"makes too large a space for this machine: leave it out, or give "
            f"{option('space', 'sites') if options.codons else option('alphabet', 'seen')}."
        ) from None
    return sites


def _without_long_flanks(sites: dict[Hashable, Locus], notes: list[str]) -> list[Locus]:
    """Sites that never vary stay in the names, unless the sequences are very long."""
    varying = {at: site for at, site in sites.items() if len(site.letters) > 1}
    if not varying:
        raise InputError("holds one genotype: give at least two.")
    named = sites if len(sites) in SITES else varying
    if list(named) != list(range(1, len(sites) + 1)):
        notes.append(f"Genotypes are named by the sites {', '.join(map(str, named))}.")
    return list(named.values())


def _lethal_ancestor(
    landscape: SequenceLandscape, index: Integers, fitness: Floats, options: LandscapeOptions
) -> list[str]:
    """Logarithms relative to an ancestor that all others surpass look like plain fitness."""
    is_explained = options.base or options.growth_rates or options.floor is not None
    if is_explained or (fitness == 0).sum() != 1:
        return []
    return [
        f"{landscape.genotype(index[fitness.argmin()])} alone has 0, and so is lethal: if it is "
        "the ancestor, and the values are logarithms, give their base with "
        f"{option('log_fitness')}."
    ]


def _describe(shape: tuple[int, ...]) -> str:
    sizes = [size for size in shape if size > 1]
    letters = f"{min(sizes)} to {max(sizes)}" if len(set(sizes)) > 1 else sizes[0]
    sites = "One site varies" if len(sizes) == 1 else f"{len(sizes)} sites vary"
    return f"{sites}, with {letters} letters."


def _spread(values: Any, index: Integers, shape: tuple[int, ...], fill: float) -> Any:
    array = np.full(shape, fill, dtype=bool if isinstance(fill, bool) else float)
    array.ravel()[index] = values
    return array
