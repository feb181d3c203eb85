"""Whatever a job imports or declares counts, however it is found."""

import json
import py_compile
import shutil
import sys
from importlib.metadata import version

import pytest
import xarray as xr
from project import Project

from eigensweep.pipeline.fingerprint import Scanner

SCIENCE = """
import importlib
import importlib.util
import pathlib
import runpy
import sys

import loose.constants
import pkg.inner
import xarray as xr
from eigensweep import quasispecies

__reads__ = ["rates.txt"]
HERE = pathlib.Path(__file__).parent
sys.path.insert(0, str(HERE / "elsewhere"))
import helper


def compute(x, y, factor):
    spec = importlib.util.spec_from_file_location("script", HERE / "elsewhere" / "script.py")
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
    runpy.run_path(HERE / "elsewhere" / "set-up.v2.py"), runpy.run_module("as_script")
    importlib.import_module("by_name"), importlib.import_module("nick"), quasispecies.Status
    return xr.Dataset({"value": helper.n})
"""
FILES = {
    "code/toy/science.py": SCIENCE,
    "code/toy/rates.txt": "1",
    "code/toy/elsewhere/helper.py": '__reads__ = ["table.txt"]\nn = 1',
    "code/toy/elsewhere/table.txt": "1",
    "code/toy/elsewhere/script.py": "n = 1",
    "code/loose/constants.py": "n = 1",
    "code/pkg/__init__.py": "n = 1",
    "code/pkg/inner.py": "",
    "by_name.py": "n = 1",
    "as_script.py": "n = 1",
    "code/toy/elsewhere/set-up.v2.py": "n = 1",
    "unused.py": "n = 1",
    "listed.txt": "1",
    "code/nick/__init__.py": "import __main__\nimport nick_backend",
    "code/nick_backend.py": "",
    "code/Full_Name-1.dist-info/METADATA": "Name: Full-Name\nVersion: 1\n",
    "code/Full_Name-1.dist-info/RECORD": "nick/__init__.py,,\n",
    "code/backend-1.dist-info/METADATA": "Name: backend\nVersion: 1\n",
    "code/backend-1.dist-info/RECORD": "nick_backend.py,,\n",
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original"))
    project.write(FILES)
    project.configure(a={"x": 1, "reads": "listed.txt"})
    project.run()
    return project


@pytest.fixture
def copy(original, tmp_path):
    return Project(shutil.copytree(original.folder, tmp_path / "copy"))


@pytest.mark.parametrize(
    ("file", "label"),
    [
        ("code/loose/constants.py", "module loose.constants"),
        ("code/pkg/__init__.py", "module pkg"),
        ("by_name.py", "module by_name"),
        ("as_script.py", "module as_script"),
        ("code/toy/elsewhere/set-up.v2.py", "file code/toy/elsewhere/set-up.v2.py"),
        ("code/toy/elsewhere/helper.py", "file code/toy/elsewhere/helper.py"),
        ("code/toy/elsewhere/script.py", "file code/toy/elsewhere/script.py"),
        ("code/toy/elsewhere/table.txt", "file code/toy/elsewhere/table.txt"),
        ("code/toy/rates.txt", "file rates.txt"),
        ("listed.txt", "file listed.txt"),
        ("code/Full_Name-1.dist-info/METADATA", "library Full-Name"),
        ("code/backend-1.dist-info/METADATA", "library backend"),
        ("unused.py", None),
    ],
)
def test_an_edit_in_a_copy_of_the_project_is_named(copy, file, label):
    copy.edit(file, "1", "2")
    assert copy.survey() == {"a": f"stale {label} changed" if label else "fresh"}


def test_provenance_holds_what_was_used_and_no_more(original):
    result = xr.load_dataset(original.results / "a.nc")
    assert {"Full-Name": "1", "backend": "1"}.items() <= json.loads(result.library_versions).items()
    names = {name.rpartition("/")[2] for name in json.loads(result.input_sha256)}
    assert names == {"factor.txt", "listed.txt", "rates.txt", "table.txt"}
    observed = json.loads(result.observed)
    assert "module eigensweep.linalg.status" in observed
    assert "module eigensweep.linalg.riccati" not in observed


def test_an_edit_of_a_helper_reaches_the_table_past_cached_bytecode(copy):
    py_compile.compile(str(copy.code / "elsewhere" / "helper.py"))
    copy.edit("code/toy/elsewhere/helper.py", "n = 1", "n = 2")
    copy.run()
    assert (copy.results / "a.md").read_text() == "2"


def test_installed_libraries_count_by_version_wherever_they_lie(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text("import yaml, PIL.Image, numpy, __main__")
    installed = next(path for path in sys.path if path.endswith("site-packages"))
    (tmp_path / "modules").symlink_to(installed)
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(tmp_path / "modules"), *sys.path])
    found = Scanner().code("mine").ingredients
    assert set(found) == {"module mine", "library PyYAML", "library pillow", "library numpy"}
    assert found["library numpy"] == version("numpy")


def test_a_system_beside_the_config_with_its_data_file(tmp_path):
    system = """
import pathlib
from eigensweep.systems import System, flow

__reads__ = ["k.txt"]
k = float(pathlib.Path(__file__).with_name("k.txt").read_text())
S = System("xv", flow(lambda x, v: (v, -k * x), lambda rng: rng.normal(size=2)), 9, samples=40)
"""
    project = Project(tmp_path)
    project.write({"mysys.py": system, "k.txt": "2"})
    project.configure(a={"kind": "discovery", "system": "mysys:S", "trajectories": 2})
    project.run("results/a.nc")
    assert list(json.loads(xr.load_dataset(project.results / "a.nc").input_sha256)) == ["k.txt"]
    project.edit("k.txt", "2", "3")
    assert project.survey() == {"a": "stale file k.txt changed"}
