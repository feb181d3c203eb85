"""Systems with known invariants, controls with none, and the grading of what a search finds."""

from eigensweep.validation.suite import recordings, unseen  # noqa: F401
from eigensweep.validation.suite.builders import CASES
from eigensweep.validation.suite.case import Case
from eigensweep.validation.suite.controls import CONTROLS, sample_control
from eigensweep.validation.suite.grading import Grade, grade

__all__ = ["CASES", "CONTROLS", "Case", "Grade", "grade", "sample_control"]
