import numpy as np
import pytest
from scipy.signal import lfilter

from eigensweep.discovery.evidence.p_values import Hypothesis, Null, SearchNull
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import Features, symbol
from eigensweep.discovery.request import Request


def null_of(rows, draws, groups=()):
    return Null(
        Request(rows).select(None, None, ()).series, Surrogates(groups=groups), draws, seed=0
    )


def persistence(values):
    return np.corrcoef(values[1:], values[:-1])[0, 1]


@pytest.mark.parametrize("keeps", [Hypothesis.SPECTRUM, Hypothesis.PERSISTENCE])
def test_draws_keep_values_and_autocorrelation_and_lose_the_relation(keeps):
    first = lfilter([1], [1, -0.8], np.random.default_rng(0).standard_normal(1000))
    null = null_of(np.column_stack([first, 2 * first]), 20)
    draws = np.array(list(null.draws(keeps)))
    assert (np.sort(draws) == np.sort(null.series.values)).all()
    assert np.mean([persistence(d[0]) for d in draws]) == pytest.approx(
        persistence(first), abs=0.02
    )
    assert abs(np.mean([np.corrcoef(d)[0, 1] for d in draws])) < 0.1


def test_a_group_moves_together_and_values_stay_in_their_trajectory():
    rows = np.random.default_rng(0).random((3, 20, 1)) + np.arange(3)[:, None, None]
    (draw,) = null_of(np.concatenate([rows, 2 * rows], axis=2), 1, [["x1", "x2"]]).draws()
    assert (draw[1] == 2 * draw[0]).all()
    assert (draw[0].astype(int) == np.repeat(np.arange(3), 20)).all()


def test_p_values_of_fitted_random_walks_are_about_uniform():
    p_values = []
    for seed in range(150):
        null = null_of(np.random.default_rng(seed).standard_normal((100, 2)).cumsum(axis=0), 39)
        terms = Features([symbol("x1"), symbol("x2")], null.series.names)
        least = 1 - abs(np.corrcoef(null.series.values)[0, 1])
        p_values.append(
            SearchNull(null, terms, [np.arange(2)]).p_value(least, [0, 1], Hypothesis.SPECTRUM)
        )
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.08)
    assert np.mean(np.less_equal(p_values, 0.05)) < 0.1
