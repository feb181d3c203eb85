"""Long sequences whose fitness is any function of an additive trait."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError
from eigensweep.quasispecies.heredity import Heredity
from eigensweep.quasispecies.limits import FITNESS
from eigensweep.quasispecies.mutation import AMINO_ACIDS, NUCLEOTIDES, Mutation, as_site_rates

FOR_ARRAYS = "write it with NumPy's functions, such as exp and where"


class AdditiveTrait:
    """Fitness as a function of a sum over sites (global epistasis), for `wright_fisher`.

    Unlike a product over sites, such a landscape can have an error threshold. It has no exact
    solver, so `scan` does not take it.

    Parameters
    ----------
    effects : array_like
        What each (site, letter) adds to the trait.
    fitness : callable
        Gives the fitness for an array of values of the trait. Zero is lethal.
    master : sequence of int, or str, optional
        The master's letter at each site, by its column, or spelt in ACGT or amino acids. By
        default the first whose effect is 0, as the wild type's is, or else the first.
    site_rates : array_like
        A factor on the mutation rate for each site.
    substitution : array_like, optional
        The spectrum, as for `Mutation`.
    codons : bool
        The letters are the 20 amino acids ACDEFGHIKLMNPQRSTVWY, and their codons mutate. A stop
        is lethal.

    Examples
    --------
    >>> import numpy as np
    >>> from eigensweep.quasispecies import AdditiveTrait, wright_fisher
    >>> stability = np.tile([0.0, -1.0], (300, 1))  # each mutation costs one unit
    >>> protein = AdditiveTrait(stability, lambda change: 1.0 * (change > -5))
    >>> runs = wright_fisher(protein, 0.001, 500, generations=50, replicates=2)
    >>> bool(runs.mean_distance.max() < 5)
    True
    """

    def __init__(
        self,
        effects: ArrayLike,
        fitness: Callable[[Floats], ArrayLike],
        *,
        master: Sequence[int] | str | None = None,
        site_rates: ArrayLike = 1.0,
        substitution: ArrayLike | None = None,
        codons: bool = False,
    ) -> None:
        self.effects = as_floats(effects, "effects")
        if self.effects.ndim != 2 or self.effects.shape[1] < 2:
            raise InputError(
                f"effects: has shape {self.effects.shape}: give a row for each site, with a "
                "column for each of two or more letters."
            )
        if not callable(fitness):
            raise InputError("fitness: give a function of the trait, such as numpy.exp.")
        self.fitness, (self.length, letters) = fitness, self.effects.shape
        self.mutation = Mutation(letters, substitution, codons=codons)
        self.alphabet = AMINO_ACIDS if codons else self.mutation.alphabet
        if len(self.alphabet) != letters:
            raise InputError(f"effects: has {letters} columns: with codons, give 20.")
        self.site_rates = as_site_rates(site_rates, self.length)
        self.fastest = self.mutation.fastest * self.site_rates.max()
        spelling = {4: NUCLEOTIDES, 20: AMINO_ACIDS}.get(letters, "")
        if isinstance(master, str):
            master = [spelling.find(letter) for letter in master.upper()]
        self.master = (self.effects == 0).argmax(axis=1) if master is None else np.asarray(master)
        if self.master.shape != (self.length,) or not np.isin(self.master, range(letters)).all():
            spelt = f", or as many of the letters {spelling}" * bool(spelling)
            raise InputError(f"master: give {self.length} whole numbers below {letters}{spelt}.")
        trait = self.effects[np.arange(self.length), self.master.astype(int)].sum()
        if not self._checked_fitness(np.full(2, trait)).all():
            raise InputError(
                f"master: has the trait {trait:g}, which is lethal: give a master that lives."
            )

    @property
    def assumptions(self) -> str:
        """What a result says of the scale of fitness and of the rate."""
        scale = "Fitness is a function of a sum over the sites, on a linear scale, and 0 is lethal."
        return f"{scale} {self.mutation.describe()}"

    def heredity(self, rate: float) -> Heredity:
        """The landscape as one individual meets it."""
        return Heredity.by_letter(
            self.mutation,
            rate,
            self.site_rates,
            [dict(zip(self.alphabet, site, strict=True)) for site in self.effects],
            [self.alphabet[int(at)] for at in self.master],
            self._checked_fitness,
        )

    def _checked_fitness(self, trait: Floats) -> Floats:
        try:
            values = self.fitness(trait)
        except (TypeError, ValueError) as error:
            raise InputError(f"fitness: fails on an array ({error}): {FOR_ARRAYS}.") from error
        fitness = as_floats(values, "fitness: its result", FITNESS)
        if fitness.shape != trait.shape:
            raise InputError(f"fitness: has to give one value for each trait: {FOR_ARRAYS}.")
        return fitness
