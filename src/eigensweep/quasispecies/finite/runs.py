"""The replicates of one cell, by counts of types or by individuals, whichever is quicker."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from eigensweep.arrays import Floats
from eigensweep.errors import InputError
from eigensweep.jit import map_threads
from eigensweep.machine import machine_bytes
from eigensweep.quasispecies.finite.counts import FEW_TYPES, Counts, listed_types
from eigensweep.quasispecies.finite.individuals import Individuals
from eigensweep.quasispecies.finite.limits import GENERATIONS, MAX_LISTED_TYPES, REPLICATES
from eigensweep.quasispecies.finite.traits import AdditiveTrait
from eigensweep.quasispecies.mutation import check_rates
from eigensweep.quasispecies.protocol import Landscape, check_landscape
from eigensweep.quasispecies.relaxation import evolve
from eigensweep.streams import stream

TYPES_PER_INDIVIDUAL = 5  # an individual costs about as much as so many types
POPULATION = (
    "The population is haploid, starts on the master, and keeps its size at any fitness above 0."
)


@np.errstate(over="ignore")  # a long genome's fitness
def variables_of(courses: Floats) -> list[tuple[str, Floats, str]]:
    """The name, values and meaning of each variable in what `Runs` gives for a cell."""
    log_fitness, masters, distance, on_peak = courses
    return [
        ("master_frequency", masters, "frequency of the master"),
        ("peak_frequency", on_peak, "frequency of genotypes at least as fit as the master"),
        ("mean_distance", distance, "mean distance of the viable from the master"),
        ("mean_fitness", np.exp(log_fitness), "mean fitness"),
        ("log_mean_fitness", log_fitness, "natural logarithm of the mean fitness"),
    ]


@dataclass(frozen=True)
class Runs:
    """What all cells of a grid have in common."""

    landscape: Landscape | AdditiveTrait
    generations: int
    replicates: int
    seed: int

    @classmethod
    def checked(
        cls, landscape: Landscape | AdditiveTrait, generations: int, replicates: int, seed: int
    ) -> Self:
        if not isinstance(landscape, AdditiveTrait):
            check_landscape(landscape)
        if np.any(getattr(landscape, "mortality", 0)):
            raise InputError(
                "landscape: has a mortality, but here every individual lives one generation: "
                "leave it out, and multiply the fitness by the chance to survive."
            )
        generations = GENERATIONS.whole(generations, "generations")
        return cls(landscape, generations, REPLICATES.whole(replicates, "replicates"), seed)

    @property
    def assumptions(self) -> str:
        """What a result says of the scale of fitness, of the rate, and of the population."""
        if isinstance(self.landscape, AdditiveTrait):
            return f"{self.landscape.assumptions} {POPULATION}"
        start = evolve(self.landscape, 0, [0], discrete=True)
        return f"{start.attrs.get('assumptions', '')} {POPULATION}".strip()

    def __call__(self, rate: float, size: int, recombination: float, floor: float = -1) -> Floats:
        """Log mean fitness, master frequency, mean distance and peak frequency.

        Each is over (replicate, generation). A run that died out, or whose peak frequency fell to
        `floor`, has no fitness and no master from then on.
        """
        model = self._model(rate, size, recombination if self.landscape.length > 1 else 0.0)
        room = int(machine_bytes() // model.working_bytes)
        if not room:
            raise InputError(
                f"population_size: {size:,} individuals of this length need "
                f"{model.working_bytes / 1e9:,.0f} GB: give fewer. Only short sequences, and "
                "classes without recombination, take a population of any size."
            )

        def run(replicate: int) -> Floats:
            generator = stream(self.seed, "wright_fisher", rate, size, recombination, replicate)
            return model.run(self.generations, generator, floor)

        threads = room if model.gains_from_threads else 1
        courses = np.array(map_threads(run, range(self.replicates), "replicates", threads))
        courses[np.isnan(courses[..., 1])] = -np.inf, 0, np.nan, 0
        return courses.transpose(2, 0, 1)

    def _model(self, rate: float, size: int, recombination: float) -> Counts | Individuals:
        landscape = self.landscape
        check_rates(rate, landscape.fastest, "eigen")
        types = None if isinstance(landscape, AdditiveTrait) else landscape.types(rate)
        affordable = max(FEW_TYPES, size * TYPES_PER_INDIVIDUAL // (1 + 4 * bool(recombination)))
        if types is not None:
            are_classes = len(types.shape) < landscape.length
            # Classes do not say which mutations two parents share, so they cannot recombine.
            if not recombination if are_classes else types.fitness.size <= affordable:
                return Counts(types, size, recombination)
        heredity = landscape.heredity(rate)
        length, states = heredity.effects.shape
        if length < 32 and states**length <= min(affordable // 4, MAX_LISTED_TYPES):
            types, log_scale = listed_types(heredity)
            return Counts(types, size, recombination, log_scale)
        return Individuals(heredity, size, recombination)
