"""The suite's own truths, and its grading."""

import pytest

from eigensweep.discovery.expressions.formulas import parse
from eigensweep.validation.suite import CASES, grade
from eigensweep.validation.suite.grading import Stated, rank, ratio_to_shuffles


@pytest.mark.parametrize(
    "name", ["glycolysis", "heavy_top", "toda_ring", "conservnet_s3", "phugoid"]
)
def test_the_invariants_hold_and_are_independent(name):
    frame, truths = CASES[name].clean(0), CASES[name].truths()
    assert max(ratio_to_shuffles(truth, frame) for truth in truths) < 1e-5
    assert rank(truths, frame) == len(truths)


@pytest.mark.parametrize(
    ("formula", "marks"),
    [
        ("v**2 + 4.61*exp(-1.72*x) + 2.38*x", (True, True, False, False)),
        ("v**2 + 4.6*exp(-1.73*x) + 2.38*x + 1e-4*x**3", (True, False, False, True)),
        ("v**2 + x", (False, False, True, True)),
    ],
)
def test_a_grade_tells_true_forms_from_stand_ins_and_false_laws(formula, marks):
    law = Stated(parse(formula, ["x", "v"], "law"))
    given = grade(CASES["exponential_wall"], [law], 0)
    assert (given.solved, given.exact, given.false, given.unmarked) == marks
