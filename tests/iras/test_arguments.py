import numpy as np
import pytest

from eigensweep import InputError, iras

EYE = np.eye(2)
RNG = np.random.default_rng(0)
ROWS = RNG.normal(size=(50, 2))
COUNTS = {
    "map": lambda n: iras.stability_map(0.5, 0.5, 1, max_iterations=n),
    "iterates": lambda n: iras.gaussian_iterates(EYE, EYE, [1, 1], iterations=n),
    "outcomes": lambda n: iras.gaussian_outcomes(EYE, EYE, [1, 1], max_iterations=n),
    "fit": lambda n: iras.SampledIras(ROWS, ROWS).fit([1, 0], max_iterations=n),
    "model": lambda n: iras.sample_model(0.3, [1, 1], n, rng=RNG),
    "surrogates": lambda n: iras.gaussian_surrogates(ROWS, n, rng=RNG),
    "shuffles": lambda n: iras.shuffled_surrogates(ROWS, copies=n, rng=RNG),
}


@pytest.mark.parametrize("call", COUNTS.values(), ids=COUNTS)
def test_a_count_is_any_whole_number(call):
    call(1e1)
    with pytest.raises(InputError, match="give a whole number"):
        call(2.5)


@pytest.mark.parametrize(
    ("call", "place"),
    [
        (lambda: iras.gaussian_step(EYE, EYE, "ab"), "start"),
        (lambda: iras.gaussian_step([EYE] * 2, [EYE] * 3, [1, 1]), "stacks"),
        (lambda: iras.SampledIras(ROWS, ROWS).fit(EYE), "start"),
        (lambda: iras.shuffled_surrogates(ROWS, groups=[[0, 2]], rng=RNG), "groups"),
        (lambda: iras.attracts([1], surrogate_variance=0.5), "spectrum"),
    ],
)
def test_a_wrong_shape_is_named(call, place):
    with pytest.raises(InputError, match=f"^{place}"):
        call()
