import numpy as np
import pytest

from eigensweep.config import load_config
from eigensweep.iras import gaussian
from eigensweep.iras.theory import exact
from eigensweep.tables.claims import write
from eigensweep.validation.claims import eigen, generalised
from eigensweep.validation.claims.claim import ClaimVerdict
from eigensweep.validation.claims.ledger import PUBLICATIONS, ledger

CLAIMS = {claim.name: claim for claims in PUBLICATIONS.values() for claim in claims}


@pytest.fixture(scope="module")
def result():
    return ledger()


def test_verdicts_are_those_that_the_manual_gives(result):
    def named(verdict):
        return set(result.claim[result.verdict == verdict].values)

    assert named(ClaimVerdict.SHARPENED) == {"Proposition 4", "Proposition 5", "Eq. (12)"}
    assert named(ClaimVerdict.NOT_REPRODUCED) == {
        "RFMR: printed iterates",
        "Eq. (4)",
        "Eq. (5)",
        "Error catastrophe",
        "Purifying selection",
        "Power law",
        "Overfitting",
    }
    assert not (result.further_measured > result.further_tolerance).any()


def test_table_has_a_row_per_claim(result):
    rows = [line for line in write(result).splitlines() if line.startswith("| ")]
    assert {row.split(" | ")[0][2:] for row in rows} >= set(CLAIMS)
    assert any(row.startswith("| Power law") and "not reproduced" in row for row in rows)


def test_figures_are_those_of_the_default_studies():
    drawn = {f"{s.name}_{name}" for s in load_config().studies for name in s.spec.figures()}
    assert {claim.figure for claim in CLAIMS.values()} - drawn == {""}


@pytest.mark.parametrize(
    ("claim", "home", "formula", "broken"),
    [
        ("Proposition 2", gaussian, "reweighted_covariance", lambda right: 1.001 * right),
        ("Lemma 2", exact, "lemma2_images", lambda right: right[::-1]),
        ("Proposition 5", exact, "critical_surrogate_variance", lambda right: 1.1 * right),
        ("Eqs. (25), (26)", exact, "local_multipliers", lambda right: -right),
        ("Eq. (1)", eigen, "row_sum_bounds", lambda right: (np.mean(right), right[1])),
        ("Eq. (6)", generalised.MutationGraph, "path_sums", lambda right: right**1.01),
    ],
)
def test_a_broken_formula_turns_its_row(monkeypatch, claim, home, formula, broken):
    def verdict():
        return CLAIMS[claim].examine(np.random.default_rng(0)).verdict

    assert verdict() != ClaimVerdict.NOT_REPRODUCED
    right = getattr(home, formula)
    monkeypatch.setattr(home, formula, lambda *args, **options: broken(right(*args, **options)))
    assert verdict() == ClaimVerdict.NOT_REPRODUCED
