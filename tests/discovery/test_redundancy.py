import numpy as np

from eigensweep import discover


def test_many_linear_laws_span_what_the_sensors_cannot_read():
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(3, 14))
    found = discover(rng.normal(size=(400, 3)) @ mixing + rng.normal(0, 0.01, (400, 14)))
    laws = np.array([[law.coefficients.get(x, 0) for x in found.columns] for law in found.laws])
    laws /= np.linalg.norm(laws, axis=1, keepdims=True)
    assert len(laws) == np.linalg.matrix_rank(laws, 0.01) == 11
    assert np.abs(laws @ mixing.T).max() < 0.02


def test_many_linear_laws_come_in_their_fewest_terms():
    rng = np.random.default_rng(1)
    parts = rng.normal(size=(400, 16))
    sums = parts[:, :8] + parts[:, 8:]
    rows = np.column_stack([parts, sums, sums[:, :3].sum(axis=1)])
    found = discover(rows + rng.normal(0, 0.01, rows.shape))
    expected = [(at, at + 8, at + 16) for at in range(1, 9)] + [(17, 18, 19, 25)]
    assert {frozenset(law.variables) for law in found.laws} == {
        frozenset(f"x{at}" for at in law) for law in expected
    }
