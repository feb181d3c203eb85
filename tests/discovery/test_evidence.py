import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.signal import lfilter

from eigensweep.discovery.evidence.budget import Budget
from eigensweep.discovery.evidence.misfit import periodicity, predictability
from eigensweep.discovery.evidence.nulls import Paces, Spectra, tail_probability
from eigensweep.discovery.evidence.replicates import lack_of_fit
from eigensweep.discovery.evidence.surrogates import Surrogates
from eigensweep.discovery.expressions.formulas import Features, symbol
from eigensweep.discovery.options import Options
from eigensweep.discovery.proposers.terms.fitting import linear_fit
from eigensweep.discovery.request import Request
from eigensweep.discovery.residuals import residuals_of

X1, X2, BOTH = symbol("x1"), symbol("x2"), ["x1", "x2"]


def series_of(rows):
    return Request(rows, None).select(None, None, []).series


def persistence(values):
    return np.corrcoef(values[1:], values[:-1])[0, 1]


def test_spectra_keep_values_and_autocorrelation_and_lose_the_relation():
    first = lfilter([1], [1, -0.8], np.random.default_rng(0).standard_normal(400))
    null = Spectra(series_of(np.column_stack([first, 2 * first])), Options())
    draws = null.draws(BOTH)
    assert np.isin(draws[0], first).all()
    assert np.quantile(draws[0], [0.1, 0.9]) == pytest.approx(np.quantile(first, [0.1, 0.9]), 0.03)
    kept = np.mean([persistence(draw) for draw in draws[0]])
    assert kept == pytest.approx(persistence(first), abs=0.03)
    assert abs(np.corrcoef(draws.reshape(2, -1))[0, 1]) < 0.03


def test_a_group_moves_together_and_values_stay_in_their_trajectory():
    rows = np.random.default_rng(0).random((3, 20, 1)) + np.arange(3)[:, None, None]
    series = series_of(np.concatenate([rows, 2 * rows], axis=2))
    first, second = Spectra(series, Options(surrogates=Surrogates(groups=[BOTH]))).draws(BOTH)
    assert (second == 2 * first).all()
    assert (first.astype(int) == np.repeat(np.arange(3), 20)).all()


def test_at_another_pace_a_line_stays_a_line_however_it_is_sampled():
    time = np.geomspace(1, 50, 30)
    series = series_of(pd.DataFrame({"t": time, "x1": 3 * time + 1, "x2": np.sin(time)}))
    (draws,) = Paces(series, Options()).draws(["x1"])
    slopes = np.diff(draws) / np.diff(time)
    assert np.ptp(slopes, axis=1).max() < 1e-9
    assert 1.5 <= slopes.min() < 1.6 < 2.9 < slopes.max() <= 3


def test_the_tail_follows_a_power_law_far_below_the_draws():
    drawn = np.random.default_rng(0).random(20_000) ** (1 / 3)
    assert np.log(tail_probability(1e-3, drawn)) == pytest.approx(np.log(1e-9), rel=0.06)
    assert tail_probability(0.8, drawn) == pytest.approx(0.8**3, abs=0.01)


def test_p_values_of_fitted_random_walks_are_about_uniform():
    p_values = []
    for seed in range(150):
        series = series_of(np.random.default_rng(seed).standard_normal((60, 2)).cumsum(axis=0))
        theta = np.array([1, -np.sign(np.corrcoef(series.values)[0, 1])]) / series.spread
        p_values.append(Spectra(series, Options()).chance([X1, X2], theta))
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.08)
    assert np.mean(np.less_equal(p_values, 0.05)) < 0.1


def test_a_budget_divides_the_significance_level():
    budget = Budget(0.05).split(2).split(3)
    assert budget.corrected(0.008) == pytest.approx(0.048)
    assert budget.admits(budget.corrected(0))
    assert not budget.admits(budget.corrected(0.009))


@pytest.mark.parametrize("memory", [0, 0.9])
@pytest.mark.parametrize(("flaw", "low", "high"), [(0, 0, 0.1), (0.03, 0.6, 1)])
def test_a_misfit_is_told_from_noise_of_any_colour(memory, flaw, low, high):
    rng, angle = np.random.default_rng(0), np.linspace(0, 150, 2000)
    circle = (1 + flaw * np.cos(3 * angle)) * np.array([np.cos(angle), np.sin(angle)])
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(0, 0.01, circle.shape))
    residuals = residuals_of(X1**2 + X2**2, series_of((circle + noise).T))
    least, most = predictability(residuals, Features([X1**2, X2**2], BOTH), rng)
    assert low <= most <= high
    share = flaw**2 / (flaw**2 + 2 * 0.01**2)
    assert share / 2 <= least <= share


def test_a_few_rows_prove_no_misfit():
    rng = np.random.default_rng(0)
    residuals = residuals_of(
        X1 - X2, series_of(rng.normal(size=(9, 1)) + rng.normal(0, 0.1, (9, 2)))
    )
    assert predictability(residuals, Features([X1, X2], BOTH), rng).least == 0


@pytest.mark.parametrize("memory", [0, 0.9])
@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_periodicity_is_the_share_of_a_wave_in_the_departures(memory, share):
    rng, time = np.random.default_rng(1), np.arange(6000)
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=time.size))
    departures = np.sqrt(2 * share) * np.sin(0.21 * time) + np.sqrt(1 - share) * noise
    course = 20 * np.sin(0.013 * time)
    residuals = residuals_of(X1 - X2, series_of(np.column_stack([course + departures, course])))
    assert share - 0.15 <= periodicity(residuals) <= share + 0.02


def test_a_fit_leaves_out_the_rows_on_which_any_term_is_undefined():
    x = np.linspace(1, 2, 200)
    series = series_of(np.column_stack([x, 3 * x + np.random.default_rng(0).normal(0, 0.01, 200)]))
    terms = [X1, X2, sympy.log(1.98 - X1)]
    fit = linear_fit(series, Options())(terms, np.array([3.0, -1, 0]))
    assert fit.coefficients[0] / fit.coefficients[1] == pytest.approx(-3, rel=0.01)


def test_a_term_whose_square_overflows_is_undefined():
    values = Features([sympy.exp(X1)], ["x1"])(np.array([[1.0, 400, 800]]))
    np.testing.assert_allclose(values, [[np.e, np.nan, np.nan]])


def test_errors_cover_the_truth_where_noise_biases_the_fit():
    """One column holds all the noise, which the fit cannot know."""
    misses = []
    for seed in range(12):
        first, noise = np.random.default_rng(seed).standard_normal((2, 5000))
        series = series_of(np.column_stack([first, first + 0.2 * noise]))
        fit = linear_fit(series, Options())([X1, X2], np.array([1.0, -1.0]))
        misses.append(abs(fit.coefficients.sum()) / fit.errors.max())
    assert max(misses) < 2
    assert np.mean(misses) > 0.4


def test_a_fit_may_start_without_one_of_its_variables():
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    series = series_of(np.column_stack([x, 2 * x + 0.01 * y]))
    fit = linear_fit(series, Options())([X1, X2], np.array([1.0, 0]))
    assert fit.coefficients[0] / fit.coefficients[1] == pytest.approx(-2, rel=0.01)


def replicated(bend, rng):
    """The residuals of y − x on eight doses, whose noise grows with the dose."""
    dose = np.repeat(np.arange(1.0, 9), 5)
    reading = dose + bend * (dose - 4.5) ** 2 + 0.01 * dose * rng.standard_normal(dose.size)
    series = Request({"x": dose, "y": reading}, None).select(None, None, []).series
    return residuals_of(symbol("y") - symbol("x"), series)


def test_replicates_show_a_lack_of_fit_where_there_is_one_and_seldom_else():
    rng = np.random.default_rng(0)
    assert sum(lack_of_fit(replicated(0, rng)).least > 0 for _ in range(100)) <= 9
    # The bend's variance is 21 × 0.02², and that of the noise 25.5 × 0.01².
    bounds = np.mean([lack_of_fit(replicated(0.02, rng)) for _ in range(20)], axis=0)
    assert 0.5 < bounds[0] < 84 / (84 + 25.5) < bounds[1] < 0.9
