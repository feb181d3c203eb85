"""Specs name their code in strings, which no linter follows."""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import eigensweep
from eigensweep.bundle import ROOT
from eigensweep.config import load_config

SOURCE = Path(eigensweep.__file__).parent


def names_in(file):
    """Strings that are a dotted name and nothing else, and the packages that f-strings start in."""
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    parts = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.Constant) and re.fullmatch(r"eigensweep\.[\w.:]+", str(node.value)):
            yield re.sub(r"[.:]\w*$", "", node.value) if node in parts else node.value


def test_every_name_that_is_written_out_resolves():
    names = {name for file in SOURCE.rglob("*.py") for name in names_in(file)}
    assert len(names) > 30
    for name in sorted(names):
        assert resolve_name(name)


@pytest.mark.parametrize("config", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_every_name_that_a_study_puts_together_resolves(config):
    for study in (named.spec for named in load_config([config]).studies):
        for sweep in filter(None, [study.dataset(0), *study.sweeps(0)]):
            for name in filter(None, [sweep.function, sweep.reader, *sweep.loads]):
                assert resolve_name(name)
        for module in study.figures().values():
            assert callable(resolve_name(f"{module}:draw"))
        if study.table():
            assert callable(resolve_name(f"{study.table()}:write"))
