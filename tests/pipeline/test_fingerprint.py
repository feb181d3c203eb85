import subprocess
import sys

import pytest

from eigensweep import InputError
from eigensweep.config import load_config, parse_config
from eigensweep.pipeline.fingerprint import Scanner
from eigensweep.systems.limits import locate_system

PACKAGE = {
    "__init__.py": "w = 1\n",
    "../loose/constants.py": "c = 1\n",
    "__init__.pyi": "from .lazy import offered\nfrom .unrelated import other\n",
    "study.py": (
        '"""Docs."""\n'
        "from typing import TYPE_CHECKING\n"
        "from lab import offered\n"
        "if TYPE_CHECKING:\n    from . import unrelated\n"
        "def run():\n    from . import helper\n    import sibling\n    return helper.x + 1\n"
    ),
    "helper.py": "from lab.deep import y\nx = 1\n",
    "deep.py": "import numpy, loose.constants\ny = 1\n",
    "lazy.py": "offered = 1\n",
    "unrelated.py": "other = 1\n",
    "../sibling.py": "z = 1\n",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "matters"),
    [
        ("study.py", "+ 1", "+ 2", True),
        ("deep.py", "1", "2", True),
        ("lazy.py", "1", "2", True),
        ("../sibling.py", "1", "2", True),
        ("__init__.py", "1", "2", True),
        ("../loose/constants.py", "1", "2", True),
        ("unrelated.py", "1", "2", False),
        ("study.py", "Docs.", "Better docs.", False),
        ("study.py", "def run():", '\n\n# why\ndef run( ):\n    """What."""', False),
    ],
)
def test_digest_follows_the_code_that_is_used(tmp_path, file, old, new, matters):
    def digest():
        script = "from eigensweep.pipeline.fingerprint import *; print(Scanner().code('lab.study'))"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    (tmp_path / "lab").mkdir()
    (tmp_path / "loose").mkdir()
    for name, text in PACKAGE.items():
        (tmp_path / "lab" / name).write_text(text)
    before = digest()
    assert "library numpy" in before
    (tmp_path / "lab" / file).write_text(PACKAGE[file].replace(old, new))
    assert (digest() != before) == matters


def test_a_missing_module_is_named():
    with pytest.raises(InputError, match=r"eigensweep\.nowhere: there is no such"):
        Scanner().code("eigensweep.nowhere")


def test_a_simulated_system_is_part_of_its_dataset_code():
    (study,) = parse_config({"studies": {"a": {"kind": "discovery", "system": "kepler"}}}).studies
    assert locate_system("kepler").partition(":")[0] in study.spec.dataset(0).modules


def test_no_computation_depends_on_a_figure():
    scanner = Scanner()
    for study in load_config().studies:
        modules = [module for sweep in study.spec.sweeps(0) for module in sweep.modules]
        assert "library matplotlib" not in scanner.code(*modules).ingredients, study.name
