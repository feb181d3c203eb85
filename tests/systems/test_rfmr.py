import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from eigensweep import InputError
from eigensweep.systems import rfmr_dataset, rfmr_trajectory

RATES, START = [2, 5, 5, 0, 1], [0.71, 0.9, 0.28, 0.8, 0.76]


def test_paper_example_matches_a_taylor_series_solution():
    def velocity(_, x):
        flow = [RATES[i] * x[i] * (1 - x[(i + 1) % 5]) for i in range(5)]
        return [flow[i - 1] - flow[i] for i in range(5)]

    end = rfmr_trajectory(RATES, START, [1, 2])[-1]
    assert end == pytest.approx([float(x) for x in mpmath.odefun(velocity, 0, START)(2)], abs=1e-10)
    assert end == pytest.approx(
        [0.40309965, 0.76715494, 0.99669579, 0.99995912, 0.2830905], abs=5e-9
    )


@given(st.lists(st.tuples(st.floats(0, 1e4), st.floats(0, 1)), min_size=2, max_size=9))
@example([(2.2250738585072014e-308, 0.5), (0.0, 0.0), (59.0, 1.0)])
@example([(0.0, 0.0), (3000.0, 1e-308)])
def test_any_ring_keeps_its_total_and_stays_in_the_unit_cube(sites):
    rates, start = zip(*sites, strict=True)
    states = rfmr_trajectory(rates, start, np.linspace(0, 3, 7))
    assert states.sum(axis=1) == pytest.approx(sum(start), abs=1e-9)
    assert states.min() > -1e-9
    assert states.max() < 1 + 1e-9


def test_dataset_has_the_stated_times_spectrum_and_noise():
    data = rfmr_dataset(RATES, START, time_step=0.001, samples=2000, noise_variance=1e-5)
    assert data.time[[0, -1]].values.tolist() == [0.001, 2]
    spectrum = np.linalg.eigvalsh(np.cov(data.state, rowvar=False))
    assert spectrum == pytest.approx([0, 2.286e-5, 1.293e-4, 9.545e-3, 5.903e-2], rel=4e-4)
    assert float((data.measured - data.state).var()) == pytest.approx(1e-5, rel=0.06)


@pytest.mark.parametrize(
    ("rates", "start", "times", "blamed"),
    [
        ([1, -1], [0.5, 0.5], [1], "rates"),
        ([1, 1], [0.5, 1.5], [1], "start"),
        ([1, 1, 1], [0.5, 0.5], [1], "start"),
        ([1, 1], [0.5, 0.5], [2, 1], "times"),
    ],
)
def test_bad_input_is_named(rates, start, times, blamed):
    with pytest.raises(InputError, match=f"^{blamed}"):
        rfmr_trajectory(rates, start, times)
