"""A trained network: plain arrays, which NumPy evaluates and JSON holds."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import sympy
from sympy.utilities.lambdify import implemented_function

from eigensweep.arrays import Floats
from eigensweep.discovery.expressions.formulas import Formula, symbol

Layers = list[Any]
WIDTHS = (32, 32)
BLOCK = 2048


def random_layers(inputs: int, rng: np.random.Generator, scale: float) -> Layers:
    """Each layer's last row is its bias. A larger `scale` starts from a more curved g."""
    shapes = pairwise((inputs, *WIDTHS, 1))
    layers = [rng.normal(0, fan_in**-0.5, (fan_in + 1, fan_out)) for fan_in, fan_out in shapes]
    return [layer.astype(np.float32) for layer in (scale * layers[0], *layers[1:])]


def forward(layers: Layers, inputs: Any, xp: Any = np) -> Any:
    """g for standardised inputs (row, variable), in NumPy or in JAX's `xp`."""
    return hidden(layers, inputs, xp) @ layers[-1][:-1, 0]


def hidden(layers: Layers, inputs: Any, xp: Any = np) -> Any:
    """The features that the last layer combines."""
    for layer in layers[:-1]:
        sums = inputs @ layer[:-1] + layer[-1]
        inputs = (sums + xp.sqrt(1 + sums**2)) / 2  # like softplus, and cheaper
    return inputs


def rank_agreement(first: Floats, second: Floats) -> float:
    """|Spearman's correlation|, which is 1 for two versions of one law."""
    if not np.ptp(first) > 0 or not np.ptp(second) > 0:
        return 0.0
    return abs(float(np.corrcoef(pd.Series(first).rank(), pd.Series(second).rank())[0, 1]))


@dataclass(frozen=True)
class Training:
    """How the training went."""

    steps: int
    converged: bool
    """Whether the held-out score stopped improving before the limit of steps."""
    agreement: tuple[float, ...] = ()
    """The |Spearman correlation| of each other restart with the one that was kept."""

    def __str__(self) -> str:
        end = "until the held-out score settled" if self.converged else "and was still improving"
        agreement = ", ".join(f"{value:.4f}" for value in self.agreement)
        return f"trained for {self.steps:,} steps, {end}; other restarts agree to {agreement}"


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """g = gauge(layers((z − centre) / scale)).

    The `gauge` is a rising broken line, as a row of knots and a row of their heights.
    """

    name: str
    variables: tuple[str, ...]
    centre: Floats
    scale: Floats
    layers: Layers
    training: Training
    gauge: Floats = field(default_factory=lambda: np.empty((2, 0)))

    def __repr__(self) -> str:
        return f"<Network {self.term}: {self.training}>"

    @cached_property
    def term(self) -> Formula:
        """The network as a SymPy function of the columns, which stands wherever a term can."""
        function = implemented_function(sympy.Function(self.name), self._of_columns)
        return function(*map(symbol, self.variables))

    def evaluate(self, values: Floats) -> Floats:
        """g for values (variable, row)."""
        inputs = (values.T - self.centre) / self.scale
        blocks = np.split(inputs, range(BLOCK, len(inputs), BLOCK))
        raw = np.concatenate([forward(self.layers, block) for block in blocks])
        return np.interp(raw, *self.gauge) if self.gauge.size else raw

    def _of_columns(self, *columns: Any) -> Floats:
        values = np.array(np.broadcast_arrays(*columns), dtype=float)
        return self.evaluate(values.reshape(len(values), -1)).reshape(values.shape[1:])

    def to_dict(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).tolist() for name in ("centre", "scale", "gauge")}
        return asdict(self) | arrays | {"layers": [layer.tolist() for layer in self.layers]}

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> Self:
        training = plain["training"] | {"agreement": tuple(plain["training"]["agreement"])}
        return cls(
            plain["name"],
            tuple(plain["variables"]),
            np.array(plain["centre"]),
            np.array(plain["scale"]),
            [np.array(layer) for layer in plain["layers"]],
            Training(**training),
            np.array(plain["gauge"]),
        )
