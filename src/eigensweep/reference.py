"""Writes config/schema.json and docs/configuration.md from the specs.

Run `python -m eigensweep.reference` in a checkout after changing one.
"""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, create_model
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from eigensweep.bundle import ROOT
from eigensweep.config import Common, Settings
from eigensweep.io.atomic import write_text
from eigensweep.specs import types_in
from eigensweep.studies import BUILT_IN, study_class
from eigensweep.studies.base import MAX_RESULT_BYTES
from eigensweep.studies.fields import AXIS_LENGTH

INTRODUCTION = f"""\
<!-- Written by `python -m eigensweep.reference` from the specs. Edit those. -->
# Configuration

A config names studies, each of a kind. `eigensweep init` writes one to start from.

```yaml
seed: 0
studies:
  my_grid:                  # results/my_grid.nc, results/figures/my_grid_*.pdf and .png
    kind: iras_stability
    sigma: {{start: 0.05, stop: 0.95, num: 200}}
    sigma_bar: [0.3, 0.7, 0.9]
    epsilon: {{start: 1e-3, stop: 10, num: 9, scale: log}}
```

- Your studies replace the default ones. A name has up to 50 letters, digits, `_` and `-`.
- An **axis** is one value, a list, or `{{start, stop, num}}` with an optional `scale: log`. Both
  ends are included, and the values between are rounded to 13 digits. It holds up to
  {AXIS_LENGTH.high:,} distinct values.
- A study may store up to {MAX_RESULT_BYTES / 1e9:.0f} GB before compression.
- Paths of input files start from the config's folder. A kind of your own is `module:Class`, from a
  file in that folder: see [A study of your own](own-studies.md).
- [`vary`](vary.md) makes any key an axis.
- Files are YAML 1.2 in UTF-8, so `1e-5` is a number. An unknown or repeated key is an error.
- `--config seed=3 'studies={{my_grid: {{epsilon: 1}}}}'` overrides keys for one run.
- Editors can complete and check a config with [schema.json](../config/schema.json).
"""


def files() -> dict[Path, str]:
    return {
        ROOT / "config" / "schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
        ROOT / "docs" / "configuration.md": manual(),
    }


def schema() -> dict[str, Any]:
    class OwnStudy(Common):
        """A kind of your own, as `module:Class`."""

        model_config = ConfigDict(extra="allow")
        kind: str = Field(pattern=":")

    studies: Any = OwnStudy
    for kind in BUILT_IN:
        base = study_class(kind)
        tag: Any = Literal[kind]
        model = create_model(base.__name__, __base__=base, __doc__=base.__doc__, kind=(tag, ...))
        studies |= model
    config = create_model("Config", __base__=Settings, studies=(dict[str, studies], {}))
    whole = TypeAdapter(config).json_schema()
    common = whole["$defs"]["OwnStudy"]["properties"]
    for definition in whole["$defs"].values():
        if "kind" in definition.get("properties", {}):
            definition["properties"] = common | definition["properties"]
    return whole


def manual() -> str:
    sections = [
        INTRODUCTION,
        *_section("## Top level", Settings),
        *_section("## Any study", Common),
    ]
    for kind in BUILT_IN:
        sections += _section(f"## `kind: {kind}`", study_class(kind))
    return "\n".join(sections)


def _section(heading: str, model: type[BaseModel]) -> Iterator[str]:
    yield f"{heading}\n\n{inspect.getdoc(model)}\n"
    if model.model_fields:
        yield "| Key | Default | Meaning |\n|---|---|---|"
    for name, field in described_fields(model):
        shown = "required" if field.is_required() else f"`{default_text(field)}`"
        yield f"| `{name}` | {shown} | {meaning(field).replace('|', '&#124;')} |"
    yield ""


def described_fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every key, followed by the keys nested under it."""
    for name, field in model.model_fields.items():
        yield prefix + name, field
        for inner in types_in(field.annotation):
            if issubclass(inner, BaseModel):
                yield from described_fields(inner, f"{prefix}{name}.")


def meaning(field: FieldInfo) -> str:
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    listed = f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
    return (field.description or "") + listed


def default_text(field: FieldInfo) -> str:
    """The default as it would be typed in a config."""
    value = to_jsonable_python(field.get_default(call_default_factory=True))
    return json.dumps(value, ensure_ascii=False).replace('"', "").replace(", scale: linear", "")


if __name__ == "__main__":
    for path, text in files().items():
        write_text(path, text)
