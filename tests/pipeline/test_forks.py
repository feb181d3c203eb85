"""A forked job is as good as a process of its own."""

import json
import os
import signal
import sys

import psutil
import pytest
from project import Project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs")

SCIENCE = """
import json, os, tempfile, time

import numba
import numpy as np
import xarray as xr


def compute(x, y, factor):
    draw, threads = np.random.random(), numba.get_num_threads()
    print(json.dumps([os.getppid(), draw, threads, tempfile.gettempdir()]))
    ballast = np.ones(40_000_000)
    time.sleep(1.2)  # Snakemake looks at the memory twice a second
    return xr.Dataset(coords={"x": list(x), "y": list(y)})
"""


def test_siblings_have_their_own_draws_logs_and_benchmarks(tmp_path):
    project = Project(tmp_path)
    project.write({"code/toy/science.py": SCIENCE})
    project.configure(a={"x": [1, 2]}, chunk_seconds=1)
    project.run("results/a.nc", "--default-resources", f"tmpdir='{tmp_path}'")
    logs = [json.loads(log.read_text()) for log in project.results.glob("logs/chunk/a/*")]
    (parent,), draws, threads, folders = map(set, zip(*logs, strict=True))
    assert (len(draws), threads, folders) == (2, {1}, {str(tmp_path)})
    assert not psutil.pid_exists(parent)
    benchmarks = project.results.glob("logs/benchmarks/chunk/a/*")
    megabytes = [float(path.read_text().splitlines()[1].split()[2]) for path in benchmarks]
    assert [size > 320 for size in megabytes] == [True, True]


def test_a_run_that_loses_the_parent_of_its_jobs_stops_and_can_go_on(tmp_path):
    project = Project(tmp_path)
    project.configure(a={"x": [1]})
    (tmp_path / "stall-1").touch()
    run = project.start("--verbose")
    os.kill(psutil.Process(project.wait_until_stalled()).ppid(), signal.SIGKILL)
    (tmp_path / "stall-1").unlink()
    output = run.communicate(timeout=60)[0]
    assert run.returncode != 0
    assert "a job of a failed" in output
    assert "Traceback" not in output
    project.run()
    assert (project.computed(), project.survey()) == ([], {"a": "fresh"})
