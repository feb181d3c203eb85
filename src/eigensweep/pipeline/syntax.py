"""What a source file does and imports, without its comments, docstrings or layout."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eigensweep.errors import InputError
from eigensweep.io.atomic import write_text


class Syntax(NamedTuple):
    digest: str
    imports: list[tuple[str, str]]
    """(module, name) for `from module import name`, and (module, "") for `import module`."""
    docstring: str
    reads: list[str]
    """The data files that the module lists in `__reads__`."""


# Parsing the whole package would be the larger part of a run that has nothing to do. So trees are
# remembered by the file's content, by the Python that parsed them and by this very code.
_READER = sys.version.encode() + Path(__file__).read_bytes()
_remembered: dict[str, Syntax] = {}
_used: dict[str, Syntax] = {}


def recall(path: Path) -> None:
    with suppress(OSError, ValueError, TypeError):
        _remembered.update(
            {key: Syntax(*row) for key, row in json.loads(path.read_bytes()).items()}
        )


def remember(path: Path) -> None:
    if not _used.keys() <= _remembered.keys():
        write_text(path, json.dumps(_used))


def syntax_of(source: Path, content: bytes | None = None) -> Syntax:
    content = source.read_bytes() if content is None else content
    key = hashlib.sha256(_READER + content).hexdigest()
    if key not in _used:
        _used[key] = _remembered.get(key) or _parse(content, source)
    return _used[key]


def _parse(content: bytes, source: Path) -> Syntax:
    try:
        tree = ast.parse(content)
    except SyntaxError as error:
        raise InputError(f"{source}: line {error.lineno}: {error.msg}: correct the code.") from None
    docstring = ast.get_docstring(tree) or ""
    imports = []
    reads = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imports += [(alias.name, "") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [
                ("." * node.level + (node.module or ""), alias.name) for alias in node.names
            ]
        else:
            reads += _declared_files(node, source)
    digest = hashlib.sha256(ast.unparse(tree).encode()).hexdigest()[:24]
    return Syntax(digest, imports, docstring, reads)


def _declared_files(node: ast.AST, source: Path) -> list[str]:
    match node:
        case (
            ast.Assign(targets=[ast.Name("__reads__")], value=value)
            | ast.AnnAssign(target=ast.Name("__reads__"), value=ast.expr() as value)
        ):
            items = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
            if all(isinstance(item, ast.Constant) for item in items):
                return [str(ast.literal_eval(item)) for item in items]
            raise InputError(
                f"{source}: line {node.lineno}: __reads__ is read without running the module: "
                'write it out, as in ["rates.csv"].'
            )
    return []


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every statement that runs. Docstrings and imports for type checkers are cut out."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, [])
        block[:] = filter(_runs, block)
        for child in block:
            yield child
            yield from _statements(child)


def _runs(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Name("TYPE_CHECKING"), orelse=[]):
            return False
    return True
