"""Digests of values, files and code: what changes when, and only when, a result may change."""

import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path
from typing import Any

from eigensweep.errors import InputError
from eigensweep.pipeline.libraries import Libraries
from eigensweep.pipeline.syntax import Syntax, syntax_of

Ingredients = dict[str, str]
"""What an output depends on: a digest or version for each label, such as "key sigma",
"file runs/a.csv", "module lab.model" or "library numpy"."""


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def of_kind(ingredients: Ingredients, kind: str) -> dict[str, str]:
    """The ingredients of one kind, by their names."""
    labelled = (label.partition(" ") for label in sorted(ingredients))
    return {name: ingredients[f"{kind} {name}"] for start, _, name in labelled if start == kind}


def own_packages(*modules: str) -> set[str]:
    """The packages that count by their code even where they are installed."""
    return {"eigensweep", *(module.partition(".")[0] for module in modules)}


def declared_files(source: Path, syntax: Syntax) -> Iterator[Path]:
    for name in syntax.reads:
        if not (source.parent / name).is_file():
            raise InputError(
                f"{source}: __reads__: there is no file {name}: paths start from its folder."
            )
        yield source.parent / name


@dataclass(frozen=True)
class Code:
    """Modules and libraries, and the data files that those modules declare."""

    ingredients: Ingredients
    reads: tuple[Path, ...]


class Scanner:
    """One look at files, modules and libraries. It imports nothing, and reads each once."""

    def __init__(self) -> None:
        self.libraries = Libraries()
        self.file = cache(file_digest)
        self.code = cache(self._code)
        self.present = cache(self._present)
        self._spec = cache(self._find_spec)
        self._syntax = cache(syntax_of)

    def _code(self, *modules: str) -> Code:
        """The modules and all that their statements import, without comments or layout.

        An installed library counts by its version. What only shows when the code runs is left
        to the job's `Witness`.
        """
        for module in modules:
            if self.source(module) is None:
                raise InputError(
                    f"{module}: there is no such Python module: put it beside the config, "
                    "or install it."
                )
        own = own_packages(*modules)
        ingredients: Ingredients = {}
        reads: set[Path] = set()
        seen: set[str] = set()
        pending = list(modules)
        while pending:
            for module, source in self._route(pending.pop()):
                owners = self.libraries.owners(str(source))
                if owners is not None and module.partition(".")[0] not in own:
                    ingredients |= {f"library {name}": v for name, v in owners.items()}
                    break
                if module not in seen:
                    seen.add(module)
                    ingredients[f"module {module}"] = self.content(source)
                    if source.suffix == ".py":
                        reads.update(declared_files(source, self._syntax(source)))
                        pending += self._imports(module, source, own)
        return Code(ingredients, tuple(sorted(reads)))

    def _route(self, name: str) -> list[tuple[str, Path]]:
        """The modules that importing a dotted name runs. Our own packages only offer names."""
        modules = accumulate(name.split("."), "{}.{}".format)
        route = [(module, source) for module in modules if (source := self.source(module))]
        return route[-1:] if name.startswith("eigensweep.") else route

    def _present(self, label: str, folder: Path) -> str | None:
        """What an ingredient is now. Files are named from `folder`."""
        kind, _, name = label.partition(" ")
        if kind == "library":
            return self.libraries.version(name)
        path = self.source(name) if kind == "module" else folder / name
        with suppress(OSError, InputError):
            return self.content(path) if path else None
        return None

    def content(self, path: Path) -> str:
        return self._syntax(path).digest if path.suffix == ".py" else self.file(path)

    def source(self, module: str) -> Path | None:
        spec = self._spec(module)
        origin = Path(spec.origin) if spec and spec.origin and spec.has_location else None
        # A module in a zip archive stands for the whole archive.
        return origin and next((p for p in (origin, *origin.parents) if p.is_file()), None)

    def _find_spec(self, module: str) -> ModuleSpec | None:
        """Unlike `importlib.util.find_spec`, this imports no parent and ignores `sys.modules`."""
        parent, _, name = module.rpartition(".")
        if parent:
            package = self._spec(parent)
            folders = list(package.submodule_search_locations or ()) if package else []
            return PathFinder.find_spec(name, folders)
        if name == "__main__" or name in sys.stdlib_module_names:
            return None
        return next(filter(None, (finder.find_spec(name, None) for finder in sys.meta_path)), None)

    def _imports(self, module: str, source: Path, own: set[str]) -> Iterator[str]:
        package = module if source.name == "__init__.py" else module.rpartition(".")[0]
        for parent, name in self._syntax(source).imports:
            with suppress(ImportError):  # a relative import that leads nowhere
                parent = resolve_name(parent, package)
                yield f"{parent}.{name}" if name else parent
                if name and parent.partition(".")[0] in own:
                    yield from self._lazily_loaded(parent, name)

    def _lazily_loaded(self, package: str, name: str) -> Iterator[str]:
        """The module behind a name, in a package that loads its names from a stub."""
        source = self.source(package)
        if source and (stub := source.with_suffix(".pyi")).is_file() and stub.stem == "__init__":
            for parent, offered in self._syntax(stub).imports:
                if offered == name:
                    yield resolve_name(parent, package)


def docstring(module: str) -> str:
    """Read without importing the module."""
    source = Scanner().source(module)
    return syntax_of(source).docstring if source else ""
