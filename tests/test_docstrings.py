"""Every public name has a NumPy-style docstring, and its example runs."""

import doctest
import inspect
import re
from enum import Enum
from importlib import import_module
from pathlib import Path

import pytest

import eigensweep
from eigensweep.bundle import ROOT

SOURCE = Path(eigensweep.__file__).parent


def public_objects():
    """What the packages offer, and what the API reference lists beside that."""
    found = {}
    for stub in sorted(SOURCE.rglob("__init__.pyi")):
        package = import_module(".".join(stub.parent.relative_to(SOURCE.parent).parts))
        found |= {
            getattr(package, name): None for name in package.__all__ if _is_code(package, name)
        }
    for page in sorted((ROOT / "docs" / "api").glob("*.rst")):
        for path in re.findall(r"auto(?:function|class):: (\S+)", page.read_text(encoding="utf-8")):
            module, _, name = path.rpartition(".")
            found[getattr(import_module(module), name)] = None
    for module in [each for each in found if inspect.ismodule(each)]:
        del found[module]
        members = inspect.getmembers(module, inspect.isfunction)
        found |= {
            each: None
            for name, each in members
            if each.__module__ == module.__name__ and not name.startswith("_")
        }
    return list(found)


def _is_code(package, name):
    member = getattr(package, name)
    return inspect.isroutine(member) or inspect.isclass(member) or inspect.ismodule(member)


def section(docstring, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+\n|\Z)", docstring, re.S | re.M)
    return found[1] if found else ""


every_public_object = pytest.mark.parametrize(
    "member", public_objects(), ids=lambda each: f"{each.__module__}.{each.__name__}"
)


@every_public_object
def test_the_docstring_lists_the_arguments_and_the_result(member):
    docstring = inspect.getdoc(member) or ""
    if inspect.isclass(member):
        if issubclass(member, Enum | Exception) or not section(docstring, "Parameters"):
            assert issubclass(member, Enum | Exception) or section(docstring, "Attributes")
            return
    elif inspect.signature(member).return_annotation not in (None, "None"):
        assert section(docstring, "Returns") or section(docstring, "Yields")
    heads = re.findall(r"^(\S[^:\n]*)", section(docstring, "Parameters"), re.M)
    listed = set(re.findall(r"\w+", " ".join(heads)))
    assert listed >= {name for name in inspect.signature(member).parameters if name[0] != "_"}


@every_public_object
def test_the_example_runs(member, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(member):
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0
