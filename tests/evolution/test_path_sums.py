import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from eigensweep.evolution import (
    DivergenceError,
    MutationGraph,
    Operation,
    PathOutcome,
    deletion,
    duplication,
    insertion,
    point_mutation,
)

explore = MutationGraph.explore


def enumerated(source, operations, alpha, longest):
    """Every path of up to `longest` steps, one by one."""
    sums = defaultdict(float)

    def walk(state, effort, steps):
        sums[state] += math.exp(-alpha * effort)
        for operation in operations if steps < longest else ():
            if (new := operation.apply(state)) is not None:
                walk(new, effort + operation.weight, steps + 1)

    walk(source, 0.0, 0)
    return sums


def indel_lengths(cap, letters=2):
    grow = Operation(lambda n: n + 1, ways=lambda n: letters * (n + 1))
    return explore(0, [grow, Operation(lambda n: n - 1, ways=lambda n: n)], cut_off=cap)


def lattice(side, left_weight=1.0):
    def move(dx, dy):
        return lambda s: (s[0] + dx, s[1] + dy) if min(s[0] + dx, s[1] + dy) >= 0 else None

    moves = [Operation(move(*step)) for step in [(1, 0), (0, 1), (0, -1)]]
    return explore(
        (0, 0), [*moves, Operation(move(-1, 0), left_weight)], cut_off=side - 1, size=max
    )


maps = st.dictionaries(st.integers(0, 5), st.integers(0, 5))


@given(st.lists(st.tuples(maps, st.floats(1, 1.5)), min_size=1, max_size=2), st.booleans())
def test_path_sums_match_enumeration(tables, acyclic):
    operations = [
        Operation({a: b for a, b in table.items() if b > a or not acyclic}.get, weight)
        for table, weight in tables
    ]
    graph = explore(0, operations)
    alpha = 0.1 if acyclic else 4.0  # with cycles, paths of over 10 steps add less than 1e-15
    matrix = graph.matrix(alpha, 2.0, lambda state: state / 5) @ np.eye(len(graph))
    for column, source in enumerate(graph.states):
        sums = enumerated(source, operations, alpha, 10)
        expected = np.array([sums[state] for state in graph.states])
        np.testing.assert_allclose(graph.path_sums(alpha, source), expected, 1e-12, 1e-15)
        if column == 0:
            assert graph.statistical_sum(alpha) == pytest.approx(expected.sum(), rel=1e-12)
        expected[column] = math.exp(-2 * source / 5)
        np.testing.assert_allclose(matrix[:, column], expected, 1e-12, 1e-15)


@pytest.mark.parametrize("size", [1, 7, 3001])
def test_operations_that_apply_everywhere(size):
    weights = np.array([0.7, 1.0, 2.5])
    moves = [lambda s: (s + 1) % size, lambda s: s * s % size, lambda s: 3 * s % size]
    graph = explore(0, map(Operation, moves, weights, strict=True))
    critical = brentq(lambda alpha: np.exp(-alpha * weights).sum() - 1, 0, 9, xtol=1e-15)
    assert graph.critical_alpha() == pytest.approx(critical, rel=1e-11)
    for alpha in critical + np.array([1e-3, 0.1, 3]):
        expected = 1 / (1 - np.exp(-alpha * weights).sum())
        assert graph.statistical_sum(alpha) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(("length", "alphabet", "weight"), [(10, "01", 1), (4, "ACGT", 0.3)])
def test_point_mutations(length, alphabet, weight):
    graph = explore(alphabet[0] * length, [point_mutation(alphabet, weight)])
    ways = length * (len(alphabet) - 1)
    assert len(graph) == len(alphabet) ** length
    assert graph.critical_alpha() == pytest.approx(math.log(ways) / weight, rel=1e-12)
    alpha = 1.01 * graph.critical_alpha()
    expected = 1 / (1 - ways * math.exp(-alpha * weight))
    assert graph.statistical_sum(alpha) == pytest.approx(expected, rel=1e-11)


def test_appending_shows_its_transition_in_the_growth_with_the_cut_off():
    graph = explore("", [Operation(lambda s, c=c: s + c, 1.5) for c in "abc"], cut_off=6)
    assert graph.critical_alpha() == -math.inf
    assert graph.growth_alpha() == pytest.approx(math.log(3) / 1.5, rel=1e-11)
    scan = graph.scan_cut_off([0.2, 2.0], [2, 6])
    ratio, cut_off = 3 * np.exp(-1.5 * scan.alpha), scan.cut_off
    expected = (1 - ratio ** (cut_off + 1)) / (1 - ratio)
    np.testing.assert_allclose(scan.statistical_sum.T, expected, rtol=1e-12)
    np.testing.assert_allclose(scan.beyond_cut_off.T, ratio ** (cut_off + 1) / expected, rtol=1e-12)
    np.testing.assert_allclose(scan.path_ancestor_share.T, 1 / expected, rtol=1e-12)
    assert scan.states.values.tolist() == [13, 1093]


def test_insertion_and_deletion_have_no_finite_critical_point():
    found = [indel_lengths(cap).critical_alpha() for cap in (4, 16, 64, 256, 1024)]
    assert found == pytest.approx([1.988, 3.598, 5.103, 6.544, 7.954], abs=5e-4)
    # At a cap of 4, ρ²/2 solves x² - 30x + 89 = 0.
    assert found[0] == pytest.approx(math.log(2 * (15 + math.sqrt(136))) / 2, rel=1e-12)
    strings = explore("", [insertion("01"), deletion()], cut_off=9, size=len)
    for graph, cap in [(strings, 9), (strings.within(4), 4)]:
        lengths = indel_lengths(cap)
        assert graph.critical_alpha() == pytest.approx(lengths.critical_alpha(), rel=1e-12)
        assert graph.statistical_sum(3) == pytest.approx(lengths.statistical_sum(3), rel=1e-12)


@pytest.mark.parametrize("left_weight", [1.0, 3.0])
def test_a_lattice_has_the_critical_point_of_its_standing_wave(left_weight):
    def radius(alpha):
        both_ways = math.exp(-alpha) + math.exp(-alpha * (1 + left_weight) / 2)
        return 2 * math.cos(math.pi / 81) * both_ways

    expected = brentq(lambda alpha: radius(alpha) - 1, 0, 9, xtol=1e-15)
    assert lattice(80, left_weight).critical_alpha() == pytest.approx(expected, rel=1e-11)


def test_rare_states_keep_their_digits():
    graph = explore(0, [Operation(lambda s, i=i: s ^ 1 << i, 1 + i / 1e13) for i in range(11)])
    rate, sums = math.exp(-30), graph.path_sums(30)
    assert sums[graph.index(2047)] == pytest.approx(math.factorial(11) * rate**11, rel=1e-8, abs=0)


def test_past_the_critical_point_nothing_is_finite():
    graph = explore("000", [point_mutation("01")])
    for alpha in (0, 1, math.log(3)):
        assert graph.statistical_sum(alpha) == math.inf
        found = graph.quasispecies(alpha, 1, 0)
        assert (found.outcome, found.eigenvalue) == (PathOutcome.DIVERGES, math.inf)
        assert np.isnan(found.frequency).all()
        for call in (graph.path_sums, lambda alpha: graph.evolve(alpha, 1, 0, [1])):
            with pytest.raises(DivergenceError, match=r"diverges.*1\.0986"):
                call(alpha)
    scan = graph.scan([1, 2], 1, 0)
    assert scan.path_outcome.values.tolist() == [PathOutcome.DIVERGES, PathOutcome.CONVERGED]
    assert np.isinf(scan.eigenvalue).values.tolist() == [[True], [False]]


def test_a_cycle_far_downstream_decides_convergence():
    graph = explore(0, [Operation(lambda n: min(n + 1, 900)), Operation({900: 900}.get)])
    assert graph.critical_alpha() == pytest.approx(math.log(2), rel=1e-12)
    assert graph.statistical_sum(0.69) == math.inf
    assert explore(0, [Operation(lambda n: (n + 1) % 500)]).critical_alpha() == 0


def test_an_overflow_is_not_called_divergence():
    graph = explore(0, [Operation(lambda n: n + 1, ways=lambda n: 4)], cut_off=2000)
    assert graph.scan([0.1, 2]).path_outcome.values.tolist() == [PathOutcome.OVERFLOWS, 0]
    assert graph.growth_alpha() == pytest.approx(math.log(4), rel=1e-12)


def test_operations_on_strings():
    assert point_mutation("abc").apply("ab") == ["bb", "cb", "aa", "ac"]
    assert insertion("ab").apply("a") == ["aa", "ba", "aa", "ab"]
    assert deletion().apply("aab") == ["ab", "ab", "aa"]
    assert duplication().apply("ab") == ["aab", "abab", "abb"]
    assert duplication(longest=1).apply("ab") == ["aab", "abb"]
