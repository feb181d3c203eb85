from .dynamics import eigen_dynamics as eigen_dynamics
from .perron import PerronPair as PerronPair
from .perron import limit_projection as limit_projection
from .perron import perron_pair as perron_pair
from .perron import row_sum_bounds as row_sum_bounds
from .riccati import projective_map as projective_map
from .riccati import riccati_flow as riccati_flow
from .status import Status as Status
