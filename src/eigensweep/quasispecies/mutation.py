"""The mutation model that every kind of landscape shares."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_floats, as_vector
from eigensweep.errors import InputError, check_kind
from eigensweep.intervals import NON_NEGATIVE, POSITIVE
from eigensweep.quasispecies.limits import MUTATION_PROBABILITY, Convention, check_convention
from eigensweep.spelling import option

NUCLEOTIDES = "ACGT"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
# The standard code, for the codons AAA, AAC, AAG, AAT, ACA, ... A star is a stop.
GENETIC_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"


class Mutation:
    """How one site mutates, over its whole alphabet.

    Parameters
    ----------
    alphabet
        The letters, or their number. With `codons` it is not used.
    substitution
        The spectrum: entry (i, j) is the rate at which letter j becomes i, and the diagonal is
        ignored. It is scaled as a whole, so that the mutation rate is the mean over the letters
        of their total rates. By default all changes are as likely.
    codons
        The site is a codon, which spells an amino acid by the standard genetic code. Its three
        nucleotides mutate independently, and the spectrum is over ACGT.

    Attributes
    ----------
    states, letters
        What the site can be, and the letter that each state spells. They differ for codons.
    generator
        The rates from state j to state i, at a mutation rate of 1. Columns sum to zero.
    fastest
        The greatest total rate of a letter, or of a codon's nucleotide, on that scale.

    Examples
    --------
    >>> from eigensweep.quasispecies import Mutation
    >>> Mutation("AG", [[0, 3], [1, 0]]).copying(0.1).round(2).tolist()
    [[0.95, 0.15], [0.05, 0.85]]
    """

    def __init__(
        self,
        alphabet: int | Sequence[str],
        substitution: ArrayLike | None = None,
        *,
        codons: bool = False,
    ) -> None:
        check_kind(codons, int | np.bool_, "codons", "True or False")
        self.alphabet = _spelt(NUCLEOTIDES if codons else alphabet)
        self.codons, self.is_even = bool(codons), substitution is None and not codons
        self.substitution = None if substitution is None else _scaled(substitution, self.alphabet)
        size = len(self.alphabet)
        even = (1 - np.eye(size)) / max(size - 1, 1)
        changes = even if self.substitution is None else self.substitution
        totals = np.full(size, float(size > 1)) if substitution is None else changes.sum(axis=0)
        self._step, self.fastest = changes - np.diag(totals), float(totals.max())
        positions = 3 if codons else 1
        self.states = tuple(map("".join, product(self.alphabet, repeat=positions)))
        self.letters = tuple(GENETIC_CODE) if codons else self.states
        self.generator: Floats = reduce(kronecker_sum, [self._step] * positions)

    def copying(self, rate: ArrayLike) -> Floats:
        """The chances that state j is copied as state i, in the last two axes, for each rate."""
        one = np.eye(len(self._step)) + np.multiply.outer(rate, self._step)
        if not self.codons:
            return one
        three = np.einsum("...ad,...be,...cf->...abcdef", one, one, one)
        return three.reshape(*one.shape[:-2], *self.generator.shape)

    def log_exact_copy(self, rate: float) -> Floats:
        """The logarithm of the diagonal of `copying`, with all its digits at the lowest rates."""
        one = np.log1p(rate * self._step.diagonal())
        return reduce(np.add.outer, [one] * 3).ravel() if self.codons else one

    def describe(self) -> str:
        """What the mutation rate means, in a sentence."""
        unit = "nucleotide, under the standard genetic code" if self.codons else "site"
        if self.substitution is None:
            return even_sharing(len(self.alphabet), unit)
        return f"The mutation rate is per {unit}: the mean over the letters of the given spectrum."


def even_sharing(letters: int, unit: str = "site") -> str:
    return (
        f"The mutation rate is per {unit}, and all changes among {letters} letters are as likely."
    )


def transition_bias(ratio: float, letters: str = NUCLEOTIDES) -> Floats:
    """Kimura's two-parameter spectrum of substitutions.

    Parameters
    ----------
    ratio
        The rate of a transition over that of each transversion.
    letters
        The order of the nucleotides.

    Returns
    -------
    numpy.ndarray
        A matrix for `substitution`.

    Examples
    --------
    >>> from eigensweep.quasispecies import transition_bias
    >>> transition_bias(5)[0].tolist()
    [0.0, 1.0, 5.0, 1.0]
    """
    POSITIVE.check(ratio, "ratio")
    letters = "".join(map(str, letters)) if isinstance(letters, Iterable) else str(letters)
    if sorted(letters.upper().replace("U", "T")) != list("ACGT"):
        raise InputError(f"letters: are {letters!r}: a transition bias needs A, C, G and T or U.")
    purine = np.array([letter in "AG" for letter in letters.upper()])
    return np.where(purine[:, None] == purine, ratio, 1.0) * (1 - np.eye(4))


def as_site_rates(site_rates: ArrayLike, length: int) -> Floats:
    """A factor on the mutation rate for each site."""
    name = option("site_rates")
    rates = as_vector(site_rates, name, POSITIVE)
    if rates.size not in (1, length):
        raise InputError(f"{name}: has {rates.size} values: give one, or {length}.")
    return np.resize(rates, length)


def check_rates(mutation_rate: ArrayLike, fastest: float, convention: Convention) -> Floats:
    """The rates as a vector, if they are chances even for a letter that is `fastest` times so."""
    check_convention(convention)
    if convention == "crow-kimura":
        return as_vector(mutation_rate, "mutation_rate", NON_NEGATIVE)
    rates = as_vector(mutation_rate, "mutation_rate", MUTATION_PROBABILITY)
    if rates.max() * fastest >= 1:
        raise InputError(
            f"mutation_rate: at {rates.max():g}, the fastest letter at the fastest site would be "
            f"miscopied with a chance of {rates.max() * fastest:.3g}: stay below {1 / fastest:.4g}."
        )
    return rates


def detailed_balance(matrix: Floats) -> Floats | None:
    """Frequencies π that make the flows matrix[i, j]·π[j] symmetric, if there are any."""
    weight, both_ways = np.zeros(len(matrix)), (matrix > 0) & (matrix.T > 0)
    while not weight.all():
        reached = [int(weight.argmin())]
        weight[reached] = 1
        for j in reached:
            new = np.flatnonzero(both_ways[j] & (weight == 0))
            weight[new] = weight[j] * matrix[new, j] / matrix[j, new]
            reached += new.tolist()
    flows = matrix * weight
    return weight / weight.sum() if np.allclose(flows, flows.T, rtol=1e-13, atol=0) else None


def kronecker_sum(left: Floats, right: Floats) -> Floats:
    """The generator of two sites that mutate independently."""
    return np.kron(left, np.eye(len(right))) + np.kron(np.eye(len(left)), right)


def _spelt(alphabet: int | Sequence[str]) -> tuple[str, ...]:
    check_kind(alphabet, int | np.integer | Iterable, "full_alphabet", "letters, as in 'ACGT'")
    letters = tuple(map(str, alphabet if isinstance(alphabet, Iterable) else range(alphabet)))
    if not letters or len(set(letters)) < len(letters):
        raise InputError(f"full_alphabet: is {alphabet!r}: give each of its letters once.")
    return letters


def _scaled(substitution: ArrayLike, alphabet: tuple[str, ...]) -> Floats:
    """The matrix without its diagonal, with columns that sum to 1 on average."""
    matrix, size = np.array(as_floats(substitution, "substitution")), len(alphabet)
    if matrix.shape != (size, size):
        raise InputError(
            f"substitution: has shape {matrix.shape}, and the alphabet has {size} letters: "
            "give a square matrix, for an alphabet that all sites share."
        )
    np.fill_diagonal(matrix, 0)
    as_floats(matrix, "substitution", NON_NEGATIVE)
    if not matrix.any(axis=0).all():
        raise InputError("substitution: has an empty column: let every letter become another.")
    return matrix / matrix.sum(axis=0).mean()
