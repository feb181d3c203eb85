import numpy as np
import pandas as pd
import pytest

from eigensweep import evolution, quasispecies
from eigensweep.errors import InputError
from eigensweep.quasispecies import SequenceLandscape, landscapes

PEAK = landscapes.single_peak(2)
SQUARE = SequenceLandscape([[1, 2], [3, 4]])
TABLE = pd.DataFrame({"x": [1.0, 2, 3, 4, 5], "y": [0, 0, 1, 1, 1]})
GRAPH = evolution.MutationGraph.explore("A", evolution.point_mutation("AB"))
SLOPE = evolution.Regression(TABLE, "y")
CALLS = {
    landscapes.two_peaks: {"length": 4, "peak": 3, "flat": 2, "radius": 1, "alphabet_size": 2},
    landscapes.nk: {"length": 3, "neighbours": 1, "alphabet_size": 2, "seed": 0, "replicate": 0},
    landscapes.rough_mount_fuji: {"length": 3, "slope": 1, "spread": 1},
    quasispecies.single_peak_threshold: {"length": 9, "peak": 2, "convention": "eigen"},
    quasispecies.evolve: {"landscape": PEAK, "mutation_rate": 0.1, "time": 1, "start": "master"},
    quasispecies.find_transitions: {"landscape": PEAK, "scanned": None},
    quasispecies.projective_map: {"matrix": np.eye(2), "x": 1, "steps": 1},
    SequenceLandscape: {"fitness": [1, 2], "alphabets": None, "substitution": None},
    SQUARE.index: {"genotype": "01"},
    GRAPH.evolve: {"alpha": 1, "beta": 1, "risk": 0, "time": 1},
    GRAPH.within: {"cut_off": 1},
    evolution.Classification: {"table": TABLE, "target": "y", "splits": 2, "labels": None},
    evolution.learn: {"problem": SLOPE, "alpha": 3, "beta": 1, "generations": 1},
}


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_each_argument_is_named_when_it_is_nonsense(function):
    for name in CALLS[function].keys() - {"scanned"}:
        for wrong in ("text", np.nan, np.ones((1, 3)) * 1j):
            with pytest.raises(InputError, match=name):
                function(**CALLS[function] | {name: wrong})


def test_transitions_are_not_read_from_the_scan_of_another_landscape():
    for other in (PEAK, SequenceLandscape([[4, 3], [2, 1]])):
        with pytest.raises(InputError, match="scanned"):
            quasispecies.find_transitions(SQUARE, quasispecies.scan(other, [0.1, 0.2]))


def test_a_flattened_space_is_not_taken_for_one_site():
    with pytest.raises(InputError, match="reshape"):
        SequenceLandscape(np.ones(2**10))


def test_a_whole_slope_does_not_wrap_round():
    fitness = landscapes.rough_mount_fuji(3, slope=100, spread=0).fitness
    assert np.log(fitness[1, 1, 1]) == pytest.approx(-300)


def test_every_name_leads_back_to_its_genotype():
    spins = SequenceLandscape(np.ones((2, 2, 2)), alphabets=[(-1, 1)] * 3)
    assert [spins.index(name) for name in spins.genotypes(range(8))] == list(range(8))
