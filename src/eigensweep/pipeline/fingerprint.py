"""Digests of values, files and code: what changes when, and only when, a result may change."""

import hashlib
import json
import site
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from eigensweep.errors import InputError
from eigensweep.pipeline.syntax import syntax_of


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@dataclass(frozen=True)
class Code:
    digest: str
    libraries: tuple[str, ...]


@cache
def code_of(*modules: str) -> Code:
    """The modules and all that they import, without comments, docstrings or layout.

    Imports are followed within the modules' own packages and into any code that is not
    installed. An installed library counts by its version.
    """
    own = {_top_level(module) for module in modules}
    for module in modules:
        if _source(module) is None:
            raise InputError(
                f"{module}: there is no such Python module: install it, or set PYTHONPATH."
            )
    trees: dict[str, str] = {}
    libraries: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        package = _top_level(module)
        if module in trees or package in sys.stdlib_module_names:
            continue
        if package in own or not _installed(package):
            trees[module], imported = _read(module)
            pending += imported
        elif release := _release(package):
            libraries[package] = release
    return Code(digest(trees, libraries), tuple(sorted(libraries)))


def docstring(module: str) -> str:
    """Read without importing the module."""
    source = _source(module)
    return syntax_of(source).docstring if source else ""


def _top_level(module: str) -> str:
    return module.partition(".")[0]


@cache
def _release(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


@cache
def _installed(package: str) -> bool:
    source = _source(package)
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return source is None or any(source.is_relative_to(folder) for folder in folders)


@cache
def _source(module: str) -> Path | None:
    """The module's file, found without importing anything."""
    package, *inner = module.split(".")
    spec = find_spec(package)
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        return (
            Path(spec.origin) if not inner and spec.origin and spec.origin.endswith(".py") else None
        )
    stems = [Path(folder, *inner) for folder in spec.submodule_search_locations]
    files = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
    return next((file for file in files if file.is_file()), None)


@cache
def _read(module: str) -> tuple[str, list[str]]:
    """The digest of the module's syntax tree, and the modules that it imports."""
    source = _source(module)
    if source is None:
        return "", []
    syntax = syntax_of(source)
    package = module if source.name == "__init__.py" else module.rpartition(".")[0]
    imported = [
        _defining_module(resolve_name(parent, package), name, _top_level(module))
        for parent, name in syntax.imports
    ]
    return syntax.digest, [*imported, *_lazy_exports(module).values()]


@cache
def _defining_module(parent: str, name: str, own: str) -> str:
    package = _top_level(parent)
    if not name or package in sys.stdlib_module_names or (package != own and _installed(package)):
        return parent
    if _source(f"{parent}.{name}"):
        return f"{parent}.{name}"
    return _lazy_exports(parent).get(name, parent)


@cache
def _lazy_exports(package: str) -> dict[str, str]:
    """For a package that loads its names lazily from a stub: the module behind each name."""
    source = _source(package)
    if source is None or source.name != "__init__.py" or not source.with_suffix(".pyi").is_file():
        return {}
    return {
        name: resolve_name(f".{name}" if parent == "." else parent, package)
        for parent, name in syntax_of(source.with_suffix(".pyi")).imports
    }
