"""How well a share of successes is known."""

from typing import Any

import numpy as np
from scipy.special import betaincinv


def clopper_pearson(count: Any, trials: int) -> tuple[Any, Any]:
    """The ends of the exact 95% interval of a binomial share, for a count or an array of them."""

    def lowest(successes: Any) -> Any:
        return (successes > 0) * betaincinv(np.maximum(successes, 1), trials - successes + 1, 0.025)

    return lowest(count), 1 - lowest(trials - count)
