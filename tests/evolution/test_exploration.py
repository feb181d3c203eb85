import math
import pickle

import pytest

from eigensweep.errors import InputError
from eigensweep.evolution import MutationGraph, Operation, exploration, point_mutation

explore = MutationGraph.explore
COUNT = Operation(lambda n: n + 1, name="count")


@pytest.mark.parametrize("weight", [0, -1, math.nan, math.inf, "1"])
def test_a_weight_must_be_positive(weight):
    with pytest.raises(InputError, match="operation abs: weight"):
        Operation(abs, weight)


def test_an_operation_that_raises_is_named_with_its_state():
    def divide(n):
        return 6 // (3 - n) * 0

    with pytest.raises(InputError, match=r"divide \(operations\[1\]\).*ZeroDivision.*state 3") as e:
        explore(0, [COUNT, Operation(divide)])
    assert isinstance(e.value.__cause__, ZeroDivisionError)


def test_a_space_past_the_limits_is_refused(monkeypatch):
    assert len(explore(0, [COUNT], cut_off=99, max_states=100)) == 100
    with pytest.raises(InputError, match=r"limit of 100 states at 99 steps.*cut_off"):
        explore(0, [COUNT], max_states=100)
    monkeypatch.setattr(exploration, "MAX_STATE_BYTES", 10**6)
    with pytest.raises(InputError, match="GB of states"):
        explore("a", [Operation(lambda text: 2 * text)])
    monkeypatch.setattr(exploration, "MAX_EDGES", 50)
    with pytest.raises(InputError, match="50 edges"):
        explore("0000", [point_mutation("01")])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explore([0], [COUNT]), "ancestor: unhashable"),
        (lambda: explore(0, [Operation(lambda n: [n])]), "many=True"),
        (lambda: explore(0, [abs]), r"operations\[0\]: .* give Operation"),
        (lambda: explore(0, [COUNT], size=len), "size: failed on 0"),
        (lambda: explore(0, [COUNT], cut_off=-1), "leaves out the ancestor"),
        (lambda: explore(0, [Operation(abs, ways=lambda n: 0.5)]), "operation abs"),
        (lambda: explore("AU", [point_mutation("ACGT")]), "outside the alphabet"),
        (lambda: point_mutation("AA"), "each letter once"),
        (lambda: explore(0, []).statistical_sum(math.nan), "alpha: nan"),
        (lambda: explore(0, []).quasispecies(1, 1, lambda n: 1 / n), "risk: raised Zero.*state 0"),
        (lambda: explore(0, []).quasispecies(1, 1, [1, 2]), "risk: give a function"),
        (lambda: explore(0, []).quasispecies(1, 1, math.nan), "risk: is nan"),
        (lambda: explore(0, []).quasispecies(1, 1, -1e3), "overflows"),
        (lambda: explore(0, []).scan(1, beta=1), "needs both"),
        (lambda: explore(0, []).index(1), "not in the graph"),
        (lambda: explore(0, [COUNT], cut_off=2).scan_cut_off(1, 3), "ends at size 2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_lower_cut_off_drops_what_only_larger_states_reach():
    operations = [Operation({1: 9, 9: 2}.get)]
    graph = explore(1, operations, size=abs)
    assert graph.is_complete
    assert graph.within(5).states == explore(1, operations, size=abs, cut_off=5).states == (1,)
    assert graph.within(5).scan(1).beyond_cut_off == pytest.approx(math.exp(-1))


def test_a_used_graph_can_be_sent_to_another_process():
    graph = explore("00", [point_mutation("01")])
    value = graph.quasispecies(2, 1, len).eigenvalue
    assert pickle.loads(pickle.dumps(graph)).quasispecies(2, 1, len).eigenvalue == value
