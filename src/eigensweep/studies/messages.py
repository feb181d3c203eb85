"""Pydantic's errors as one message: the key, the cause and the remedy."""

import re

from pydantic import ValidationError
from pydantic_core import ErrorDetails


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    keys = [part for part in first["loc"] if isinstance(part, str)]
    if first["type"] == "unknown_key":
        keys.append(first["ctx"]["key"])
    return f"{'.'.join(keys)}: {_cause(first)}" if keys else _cause(first)


def under(place: str, message: str) -> str:
    """The message with its place in the config. It may start with a key that lies there."""
    return f"{place}{'.' if re.match(r'[^ ]+: ', message) else ': '}{message}"


def _cause(error: ErrorDetails) -> str:
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "unknown_key":
            return error["msg"]
        case "tuple_type":
            return "is no list: write its values in brackets, as in [a, b]."
        case "dict_type" | "model_type":
            return "names no keys: write it as {key: value}, or indent the keys below it."
        case "missing":
            return "is missing: add it."
    given = repr(error["input"]) if isinstance(error["input"], str | int | float) else "this value"
    expected = error["msg"].removeprefix("Input ").split(", unable")[0]
    return f"{given[:60]} cannot be used: it {expected}."
