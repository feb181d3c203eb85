import math

import numpy as np
import pandas as pd
import pytest

from eigensweep.discovery import subset_score
from eigensweep.errors import InputError
from eigensweep.evolution import (
    Classification,
    ConservedQuantity,
    DivergenceError,
    PathOutcome,
    Regression,
    Subsets,
    compare_learners,
    learn,
    minimise_risk,
)
from eigensweep.evolution.learning import problem as problem_module


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)) * [1, 1e4, 1e-3, 1], columns=list("abcd"))
    frame["y"] = 3 + 2 * frame.a - 1e-4 * frame.b + 0.3 * rng.normal(size=rows)
    frame["kind"] = np.where((frame.a > 0) ^ (rng.random(rows) < 0.1), "ill", "well")
    return frame


def test_classifiers_take_the_majority_of_each_cell(monkeypatch):
    monkeypatch.setattr(problem_module, "PREDICTIONS_AT_ONCE", 40)
    train, test = table(25), table(40, 1)
    splits = [("a", -1), ("a", 0), ("d", 0.5)]
    problem = Classification(train, "Kind", splits={"a": [-1, 0], "d": [0.5]})
    for hypothesis, risk in zip(problem.graph.states, problem.risk(test), strict=True):
        errors = 0
        for _, row in test.iterrows():
            cell = train
            for name, threshold in (splits[at] for at in hypothesis):
                cell = cell[(cell[name] > threshold) == (row[name] > threshold)]
            lead = np.where(cell.kind == "well", 1, -1).sum()
            lead = lead or np.where(train.kind == "well", 1, -1).sum()
            errors += row.kind != ("well" if lead > 0 else "ill")
        assert risk == errors / 40
    lines = problem.predict(problem.graph.states, train, test)
    assert problem.loss(lines, test).tolist() == problem.risk(test).tolist()
    shares = np.random.default_rng(0).dirichlet(np.ones(len(lines)))
    assert problem.mean_prediction(shares, test) == pytest.approx(shares @ lines)


def test_regression_is_least_squares_on_the_chosen_terms():
    train, test = table(20), table(30, 1)
    problem = Regression(train, "y")
    population = learn(problem, 3, 5, generations=4)
    mean = 0
    for hypothesis, risk, share in zip(
        problem.graph.states, problem.risk(test), population.frequency, strict=True
    ):
        fit, new = (np.c_[np.ones(len(f)), f.iloc[:, list(hypothesis)]] for f in (train, test))
        predicted = new @ np.linalg.lstsq(fit, train.y)[0]
        assert risk == pytest.approx(np.mean((predicted - test.y) ** 2) / np.var(train.y), rel=1e-8)
        mean = mean + share * predicted
    np.testing.assert_allclose(population.predict(test), mean, rtol=1e-8)
    assert population.risk(test) == pytest.approx(np.mean((mean - test.y) ** 2) / np.var(train.y))


def test_products_of_inputs_are_terms():
    frame = table(50).assign(y=lambda f: (f.a - f.a.mean()) * (f.d - f.d.mean()))
    best = minimise_risk(Regression(frame, "y", columns=["a", "d"], degree=2), 1e-3)
    assert best.commonest(1).to_dict() == {"a·d": 1}


def test_the_risk_of_a_conserved_quantity_is_the_score_of_discovery():
    rng = np.random.default_rng(0)
    angle, radius = rng.uniform(0, 7, 200), np.repeat([1, 2, 3, 4], 50)
    rows = pd.DataFrame({"x": radius * np.cos(angle), "v": 2 * radius * np.sin(angle)})
    rows = (rows + 0.02 * rng.normal(size=(200, 2))).assign(orbit=radius)
    terms = ["x", "v", "x**2", "v**2", "x*v"]
    problem = ConservedQuantity(rows, terms, trajectory="orbit")
    score = subset_score(rows, terms, trajectory="orbit")
    assert problem.risk() == pytest.approx([score(h) for h in problem.graph.states], rel=1e-6)
    assert minimise_risk(problem, 1e-3).commonest(1).index[0] == "x**2, v**2"
    values = learn(problem, 6, 50).predict(rows)
    assert np.corrcoef(values, rows.x**2 + rows.v**2 / 4)[0, 1] > 0.9999


def test_the_perron_vector_runs_from_all_hypotheses_to_the_least_risk():
    problem = Regression(table(30), "y")
    assert problem.graph.critical_alpha() == pytest.approx(math.log(4))
    assert learn(problem, math.log(4) + 1e-4, 10).effective_hypotheses == pytest.approx(16, 1e-4)
    plain = minimise_risk(problem).frequency
    np.testing.assert_allclose(learn(problem, 25, 10).frequency, plain, atol=1e-4)
    with pytest.raises(DivergenceError):
        learn(problem, 1, 10)


def test_the_population_votes_in_the_tables_own_labels():
    population = learn(Classification(table(300), "kind", columns=["a", "d"], splits=6), 6, 20)
    new = pd.DataFrame({"a": [-1.0, 1.0], "d": [0.0, 0.0]})
    assert population.predict(new).tolist() == ["well", "ill"]


def test_the_test_rows_steer_nothing():
    problem = Regression(table(30), "y")
    first, second = (compare_learners(problem, table(50, s), [1, 4], 10, [3]) for s in (1, 2))
    untested = [name for name in first if "test" not in name and "gap" not in name]
    assert first[untested].identical(second[untested])
    assert (first.outcome.sel(alpha=1) == PathOutcome.DIVERGES).all()
    assert first.test_risk.sel(alpha=1).isnull().all()
    cell = first.sel(alpha=4, beta=10, generations=3)
    population = learn(problem, 4, 10, 3)
    assert cell.vote_test_risk == pytest.approx(population.risk(table(50, 1)))
    assert cell.gap == pytest.approx(
        population.frequency @ (problem.risk(table(50, 1)) - problem.risk())
    )
    assert cell.complexity == pytest.approx(population.complexity)


def test_cross_validation_prunes_useless_terms():
    problems = [Regression(table(40, seed), "y") for seed in range(10)]
    chosen = [minimise_risk(problem, None).commonest(1).index[0] for problem in problems]
    assert all(terms.startswith("a, b") for terms in chosen)
    assert chosen.count("a, b") >= 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Regression(table(9), "yy"), "did you mean y"),
        (lambda: Regression(table(9), "kind"), "kind: does not hold numbers"),
        (lambda: Regression(table(3), "y"), "only 3 rows"),
        (lambda: Regression(table(9), "y", columns=["y"]), "y is the target"),
        (lambda: Regression(table(9), "y", degree=20), "number of terms"),
        (lambda: Regression(table(9), "y", degree=3, subsets=Subsets(9)), "give 1 to 4"),
        (lambda: Regression(table(9).assign(a=np.inf), "y", columns="a"), "row 0, column a"),
        (lambda: Classification(table(9), "y"), "9 different values"),
        (lambda: Classification(table(9), "kind").risk(table(9).assign(kind="?")), "is new"),
        (lambda: ConservedQuantity(table(9), ["a"]), "two or more columns"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def labelled_rows(seed, rows=1500):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x")
    return table.assign(y=table.x0 + rng.normal(size=rows) > 0)


@pytest.mark.parametrize(("splits", "most"), [(24, 2), (12, 4)])
def test_counting_by_cells_gives_what_predict_and_loss_give(splits, most):
    train, test = labelled_rows(0), labelled_rows(1)
    problem = Classification(train, "y", splits=splits, subsets=Subsets(most))
    predictions = problem.predict(problem.graph.states, train, test)
    shares = np.random.default_rng(2).dirichlet(np.ones(len(problem.graph)), size=(2, 3))
    np.testing.assert_allclose(problem.risk(test), problem.loss(predictions, test), rtol=1e-14)
    np.testing.assert_allclose(problem.mean_prediction(shares, test), shares @ predictions)


def test_a_subclass_gets_its_own_loss():
    class MissesCostMore(Classification):
        def loss(self, predictions, rows):
            truth = rows.y.to_numpy()
            return np.mean(np.where(truth, 100.0, 1.0) * (predictions != truth), axis=-1)

    train = labelled_rows(0, 200)
    problem = MissesCostMore(train, "y", splits={"x0": [0.0]})
    above = train.x0 > 0
    assert problem.risk()[1] == pytest.approx(
        (100 * (train.y & ~above) + (~train.y & above)).mean()
    )


def test_a_subclass_gets_its_own_predict():
    class AlwaysTrue(Classification):
        def predict(self, hypotheses, train, rows):
            return np.ones((len(hypotheses), len(rows)))

    train = labelled_rows(0, 200)
    problem = AlwaysTrue(train, "y", splits={"x0": [0.0]})
    np.testing.assert_allclose(problem.risk(), 1 - train.y.mean())
    assert learn(problem, alpha=5, beta=3).predict(train).all()
