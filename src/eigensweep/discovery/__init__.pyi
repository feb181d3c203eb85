from .api import discover as discover
from .results.law import Law as Law
from .results.result import Discovery as Discovery
from .scoring import SubsetScore as SubsetScore
from .scoring import score_formulas as score_formulas
from .scoring import subset_score as subset_score
from .truth import coefficient_error as coefficient_error
