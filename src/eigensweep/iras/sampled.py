"""IRAS on samples, as in section II of the paper, for g = θ′φ(z) with any features φ."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from eigensweep.arrays import Floats, as_vector
from eigensweep.errors import InputError, check_choice
from eigensweep.iras.limits import ITERATIONS, STEPS, TOLERANCE, Step
from eigensweep.iras.moments import effective_size, projected, weighted_image, weighted_scatter
from eigensweep.iras.steps import (
    angle_between,
    paper_step,
    power_step,
    start_vector,
    unit,
    whitener,
)
from eigensweep.iras.surrogates import as_rows
from eigensweep.iras.weights import overwrite_with_ratio

CACHED_VALUES = 2**21
"""Beyond so many values of the surrogates, a step mostly waits for memory."""
HARMLESS = 1e-4
"""The share of any g's spread on the data by which rounding may move a sample."""


@dataclass(frozen=True)
class Fit:
    """The iterates of `SampledIras.fit`, and why it stopped.

    Attributes
    ----------
    iterates
        θ⁰, θ¹, ... as rows of length 1. `theta` is the last, and `iterations` counts the steps.
    status
        "converged", "max_iterations", or "no_overlap" if hardly any surrogate lay among the
        data.

    Examples
    --------
    >>> from eigensweep import iras
    >>> data, surrogates, start = iras.sampled_draw(0.3, 0.5, 1)
    >>> fit = iras.SampledIras(data, surrogates).fit(start, max_iterations=2)
    >>> fit.status, fit.iterations
    ('max_iterations', 2)
    """

    iterates: Floats
    status: Literal["converged", "max_iterations", "no_overlap"]

    @property
    def theta(self) -> Floats:
        return self.iterates[-1]

    @property
    def iterations(self) -> int:
        return len(self.iterates) - 1


class SampledIras:
    """IRAS on samples, for g = θ′φ(z) with any features φ.

    Where trajectories have constants of their own, first subtract each trajectory's mean
    features from its rows in both arrays.

    Parameters
    ----------
    data, surrogates
        Rows of the same features. For a linear g, φ(z) is z.

    Examples
    --------
    >>> from eigensweep import iras
    >>> data, surrogates, start = iras.sampled_draw(0.3, 0.5, 1)
    >>> fit = iras.SampledIras(data, surrogates).fit(start)
    >>> bool(iras.angle_between(fit.theta, [1, 0, 0, 0, 0]) < 0.05)
    True
    """

    def __init__(self, data: ArrayLike, surrogates: ArrayLike) -> None:
        rows, surrogate_rows = as_rows(data, "data"), as_rows(surrogates, "surrogates")
        if rows.shape[1] != surrogate_rows.shape[1]:
            raise InputError(
                f"surrogates: have {surrogate_rows.shape[1]} columns, and the data "
                f"{rows.shape[1]}: give the same features for both."
            )
        centre = rows.mean(axis=0)[:, None]
        self._data = np.subtract(rows.T, centre, order="C")
        self._surrogates = np.subtract(surrogate_rows.T, centre, order="C")
        self.covariance: Floats = self._data @ self._data.T / len(rows)
        self._spread = np.sqrt(np.diag(self.covariance))
        if not (ranges := np.ptp(rows, axis=0)).all():
            column = int(ranges.argmin())
            raise InputError(f"data: column {column} is constant, a trivial law: leave it out.")
        self._white = whitener(self.covariance)
        if self._surrogates.size > CACHED_VALUES:
            self._store_in_single_precision()

    def _store_in_single_precision(self) -> None:
        """Where that is harmless. The data are rounded too, so that equal samples stay equal."""
        both, single = (self._data, self._surrogates), np.finfo(np.float32)
        sizes = np.max([np.maximum(rows.max(axis=1), -rows.min(axis=1)) for rows in both], axis=0)
        errors = (single.eps * sizes + single.tiny) @ np.abs(self._white)
        if sizes.max() < single.max and np.linalg.norm(errors) < HARMLESS:
            self._data, self._surrogates = (rows.astype(np.float32) for rows in both)

    def weights(self, theta: Floats) -> Floats:
        """Step 1: ζ at each surrogate."""
        theta = np.asarray(theta, dtype=float).reshape(len(self.covariance))
        return overwrite_with_ratio(*(projected(x, theta) for x in (self._data, self._surrogates)))

    def advance(self, theta: Floats, step: Step = "paper") -> Floats | None:
        """Steps 1 and 2: the next θ, or None if too few surrogates lie among the data."""
        check_choice(step, STEPS, "step")
        weights = self.weights(theta)
        if effective_size(weights) <= len(theta):
            return None
        if step == "paper":
            after = paper_step(self._white, weighted_scatter(self._surrogates, weights))
        else:
            after = power_step(self._white, weighted_image(self._surrogates, weights, theta))
        return unit(after, like=theta)

    def fit(
        self,
        start: ArrayLike,
        *,
        step: Step = "paper",
        max_iterations: int = 100,
        tolerance: float = 1e-6,
    ) -> Fit:
        """Iterate until a step turns θ by less than `tolerance`, in standardised features.

        Parameters
        ----------
        start
            θ⁰.
        step
            "paper" or "power".
        max_iterations
            The most steps to take.
        tolerance
            In radians.

        Returns
        -------
        Fit
            The iterates, and why they stopped.

        Examples
        --------
        >>> from eigensweep import iras
        >>> data, surrogates, start = iras.sampled_draw(0.3, 0.5, 1)
        >>> iras.SampledIras(data, surrogates).fit(start, step="power").status
        'converged'
        """
        max_iterations = ITERATIONS.whole(max_iterations, "max_iterations")
        TOLERANCE.check(tolerance, "tolerance")
        path = [start_vector(as_vector(start, "start"), len(self.covariance))]
        for _ in range(max_iterations):
            after = None if self._is_exact(path[-1]) else self.advance(path[-1], step)
            if after is None:
                exact = self._is_exact(path[-1])
                return Fit(np.stack(path), "converged" if exact else "no_overlap")
            path.append(after)
            if angle_between(after * self._spread, path[-2] * self._spread) <= tolerance:
                return Fit(np.stack(path), "converged")
        return Fit(np.stack(path), "max_iterations")

    def _is_exact(self, theta: Floats) -> bool:
        """Whether g is constant on the data to rounding, which leaves nothing to minimise."""
        g, standardised = theta @ self._data, theta * self._spread
        return bool(g @ g <= 1e-20 * g.size * (standardised @ standardised))
