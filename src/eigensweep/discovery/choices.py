"""The models that `discover` offers. Specs import this, so it imports no numerics."""

from importlib.util import find_spec
from typing import Literal, cast, get_args

from eigensweep.errors import InputError, suggest

Model = Literal["terms", "neural"]


def check_model(model: str, place: str = "model") -> Model:
    if model not in get_args(Model):
        raise InputError(f"{place}: {model!r} is not known: {suggest(model, get_args(Model))}")
    if model == "neural" and not (find_spec("jax") and find_spec("optax")):
        raise InputError(
            f"{place}: the network needs JAX and optax, which are not installed: run "
            'pip install "eigensweep[neural]", or in a checkout, make neural.'
        )
    return cast(Model, model)
