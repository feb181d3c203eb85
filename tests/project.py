"""A user's folder with a config and a small kind of study of their own, run for real."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

import pytest

from eigensweep.config import load_config
from eigensweep.pipeline.status import survey

PLUGIN = """
from eigensweep.studies.base import Cost, Study, Sweep
from eigensweep.studies.fields import Axis, InputFile


class Toy(Study):
    x: Axis
    y: Axis = (1,)
    factor: InputFile

    def sweeps(self, seed):
        axes, files = {"x": self.x, "y": self.y}, {"factor": self.factor}
        return [Sweep(function="toy.science:compute", axes=axes, files=files, cost=Cost(seconds=1))]

    def table(self):
        return "toy.view"
"""
SCIENCE = """
import os
import pathlib
import time

import xarray as xr


def compute(x, y, factor):
    with open("computed.txt", "a") as record:
        print(*(f"{i:g},{j:g}" for i in x[:3] for j in y[:3]), file=record)
    for value in x:
        if pathlib.Path(f"stall-{value:g}").exists():
            pathlib.Path("stalled").write_text(str(os.getpid()))
        deadline = time.monotonic() + 300
        while pathlib.Path(f"stall-{value:g}").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    if pathlib.Path("kernel").exists():
        pathlib.Path("stalled").write_text(str(os.getpid()))
        sum(range(10**11))  # heeds no signal, and holds the GIL
    grid = xr.Dataset(coords={"x": list(x), "y": list(y)})
    return grid.assign(value=float(factor.read_text()) * grid.x - grid.y)
"""
VIEW = "def write(result):\n    return str(result.value.values.tolist())\n"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"
        self.code = folder / "code" / "toy"
        files = {
            "code/toy/__init__.py": PLUGIN,
            "code/toy/science.py": SCIENCE,
            "code/toy/view.py": VIEW,
            "code/toy-1.dist-info/METADATA": "Name: toy\nVersion: 1\n",
            "code/toy-1.dist-info/entry_points.txt": "[eigensweep.studies]\ntoy = toy:Toy\n",
            "factor.txt": "10",
        }
        self.write({name: text for name, text in files.items() if not (folder / name).exists()})

    @property
    def environment(self):
        path = os.pathsep.join(filter(None, [str(self.code.parent), os.environ.get("PYTHONPATH")]))
        return os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        """An edit that hides behind the file's date."""
        path = self.folder / name
        status, text = path.stat(), path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def configure(self, chunk_seconds=100, **studies):
        toy = {"kind": "toy", "factor": "factor.txt"}
        studies = {name: spec if "kind" in spec else toy | spec for name, spec in studies.items()}
        config = {"chunk_seconds": chunk_seconds, "studies": studies}
        (self.folder / "config.yaml").write_text(json.dumps(config))

    def start(self, *flags, command=("eigensweep", "run", "config.yaml"), under=(), **options):
        (self.folder / "computed.txt").write_text("")
        return subprocess.Popen(
            [*under, sys.executable, "-m", *command, *flags],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *flags, fails=False, **options):
        process = self.start(*flags, **options)
        output = process.communicate(timeout=280)[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def survey(self):
        """Each study's state and reason, as seen from this process."""
        with chdir(self.folder), pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(self.code.parent)
            patch.setattr(sys, "dont_write_bytecode", True)
            patch.delitem(sys.modules, "toy", raising=False)
            studies = survey(load_config([Path("config.yaml")]))
        return {study.name: f"{study.state} {study.reason}".strip() for study in studies}

    def everything(self):
        """The name, time and bytes of all that is in the results folder."""
        paths = self.results.rglob("*")
        return {p: (p.stat().st_ctime_ns, p.is_file() and p.read_bytes()) for p in paths}

    def pending(self, *flags):
        """The jobs that a run would start, as "rule study"."""
        jobs = re.findall(r"rule (\w+):.*?wildcards: name=([\w-]+)", self.run("-n", *flags), re.S)
        return {f"{rule} {name}" for rule, name in jobs if rule != "all"}

    def computed(self):
        """The cells that the last run computed, up to 3 × 3 of each chunk."""
        return sorted((self.folder / "computed.txt").read_text().split())

    def outputs(self):
        """The bytes of every result, figure and table."""
        return {
            str(path.relative_to(self.results)): path.read_bytes()
            for path in self.results.rglob("*.*")
            if path.is_file() and not {".work", "logs"} & set(path.relative_to(self.results).parts)
        }

    def wait_until_stalled(self):
        """The id of the process that stalled."""
        marker = self.folder / "stalled"
        deadline = time.monotonic() + 120
        while not (marker.exists() and marker.read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return int(marker.read_text())
