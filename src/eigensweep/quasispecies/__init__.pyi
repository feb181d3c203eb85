import eigensweep.linalg as _linalg

from . import landscapes as landscapes
from .classes.landscape import ClassLandscape as ClassLandscape
from .finite.simulation import wright_fisher as wright_fisher
from .finite.summaries import scan_finite as scan_finite
from .finite.thresholds import finite_threshold as finite_threshold
from .finite.traits import AdditiveTrait as AdditiveTrait
from .mutation import Mutation as Mutation
from .mutation import transition_bias as transition_bias
from .perturbation import compare_perturbation as compare_perturbation
from .protocol import Landscape as Landscape
from .relaxation import evolve as evolve
from .scans import scan as scan
from .sequences.landscape import SequenceLandscape as SequenceLandscape
from .sites.landscape import IndependentSites as IndependentSites
from .thresholds import single_peak_threshold as single_peak_threshold
from .transitions import find_transitions as find_transitions

eigen_dynamics = _linalg.eigen_dynamics
PerronPair = _linalg.PerronPair
limit_projection = _linalg.limit_projection
perron_pair = _linalg.perron_pair
row_sum_bounds = _linalg.row_sum_bounds
projective_map = _linalg.projective_map
riccati_flow = _linalg.riccati_flow
Status = _linalg.Status
