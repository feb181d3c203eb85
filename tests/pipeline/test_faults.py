"""After each fault, the same command finishes the work and gives an undisturbed run's bytes."""

import errno
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from project import Project

from eigensweep import InputError
from eigensweep.pipeline.lock import PATIENCE_SECONDS, Lock

STUDY = {"x": [1, 2]}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    project.configure(a=STUDY)
    project.run()
    return project


@pytest.fixture(scope="module")
def undisturbed(finished):
    return finished.outputs()


@pytest.fixture
def built(finished, tmp_path):
    return Project(shutil.copytree(finished.folder, tmp_path / "built"))


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.configure(a=STUDY, chunk_seconds=1)
    return project


@pytest.fixture
def stalled(project):
    """A run in which one chunk is finished and the other hangs, and the hanging process."""
    (project.folder / "stall-2").touch()
    run = project.start("--cores", "2", "--verbose", start_new_session=True)
    try:
        job = project.wait_until_stalled()
        next(line for line in run.stdout if "Finished jobid" in line)
        yield run, job
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        run.communicate()


@pytest.mark.parametrize("victim", ["job", "snakemake"])
def test_a_kill_loses_only_the_unfinished_chunk(project, stalled, undisturbed, victim):
    run, job = stalled
    if victim == "job":
        assert "another run is writing here" in project.run(fails=True)
        assert project.survey() == {"a": "running not built yet"}
        before = project.everything()
        assert "update pending" in project.run("--summary")
        assert project.pending() == {"compute_chunk a", "store_result a", "write_table a"}
        assert project.everything().keys() == before.keys()
        os.kill(job, signal.SIGKILL)
    else:
        os.killpg(run.pid, signal.SIGKILL)
    assert run.wait(timeout=60) != 0
    (project.folder / "stall-2").unlink()
    assert project.survey()["a"].startswith("failed studies.a: a job was stopped")
    if victim == "job":
        assert "studies.a: a job was stopped" in run.stdout.read().splitlines()[-1]
    (project.results / ".a.nc.1234abcd.partial").write_text("left by a killed writer")
    assert "was stopped" not in project.run()
    assert project.computed() == ["2,1"]
    assert project.outputs() == undisturbed


@pytest.mark.parametrize(
    "kill",
    [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM)],
    ids=["killed", "ctrl-c", "terminated"],
)
def test_a_worker_inside_a_long_kernel_ends_with_its_run(project, kill):
    (project.folder / "kernel").touch()
    run = project.start("--cores", "1", start_new_session=True)
    try:
        worker = psutil.Process(project.wait_until_stalled())
        kill[0](run.pid, kill[1])
        run.communicate(timeout=30)
        deadline = time.monotonic() + 30
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.05)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)


def test_an_input_that_is_swapped_during_its_job_leaves_no_trace(project, undisturbed):
    (project.folder / "stall-1").touch()
    run = project.start("--cores", "2", "--verbose")
    project.wait_until_stalled()
    next(line for line in run.stdout if "Finished jobid" in line)
    project.edit("factor.txt", "10", "77")
    (project.folder / "stall-1").unlink()
    assert "factor.txt changed during the run" in run.communicate(timeout=60)[0].splitlines()[-1]
    project.edit("factor.txt", "77", "10")
    project.run()
    assert (project.computed(), project.outputs()) == (["1,1"], undisturbed)


def test_code_that_is_edited_between_two_jobs_leaves_no_trace(project, undisturbed):
    for x in (1, 2):
        (project.folder / f"stall-{x}").touch()
    run = project.start("--cores", "1")
    project.wait_until_stalled()
    project.edit("code/toy/science.py", "- grid.y", "+ grid.y")
    for x in (1, 2):
        (project.folder / f"stall-{x}").unlink()
    assert "module toy.science changed during the run" in run.communicate(timeout=60)[0]
    project.edit("code/toy/science.py", "+ grid.y", "- grid.y")
    project.run()
    assert (len(project.computed()), project.outputs()) == (1, undisturbed)


def test_without_locks_a_second_run_is_refused_only_while_the_first_lives(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", unsupported)
    lock = Lock(tmp_path / "lock")
    with lock.held():
        machine, process, started = lock.holder()
        with pytest.raises(InputError, match="another run"), lock.held():
            pass
    assert lock.holder() is None
    lock.path.write_text(json.dumps([machine, process, started - 60]))
    assert lock.holder() is None
    lock.path.write_text(json.dumps(["a login node", 1, 0]))
    assert lock.holder()
    os.utime(lock.path, (0, time.time() - PATIENCE_SECONDS))
    with lock.held():
        assert lock.holder().process == process


def test_a_job_on_another_machine_ends_when_its_run_falls_silent(tmp_path):
    (tmp_path / "lock").write_text(json.dumps(["a login node", 1, 0]))
    script = """
import os, pathlib, time
from eigensweep.pipeline import lock
lock.BEAT_SECONDS, lock.PATIENCE_SECONDS = 0.05, 1.5
with lock.Lock(pathlib.Path("lock")).ending_with_run():
    for beat in range(20):  # by a clock that is decades behind
        os.utime("lock", (beat, beat))
        time.sleep(0.1)
    print("outlived its patience", flush=True)
    time.sleep(60)
"""
    job = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (job.stdout, job.returncode) == (b"outlived its patience\n", -signal.SIGTERM)


def test_a_truncated_chunk_is_recomputed(project, undisturbed):
    project.run()
    chunk = next(project.results.glob(".work/chunks/a/*.nc"))
    chunk.write_bytes(chunk.read_bytes()[:-100])
    (project.results / "a.nc").unlink()
    project.run()
    assert len(project.computed()) == 1
    assert project.outputs() == undisturbed


def test_a_full_disk_leaves_the_earlier_result_whole(tmp_path, built):
    """A cap on the size of files stands in for the disk: chunks fit under it, the result not."""
    grid = {"x": {"start": 1, "stop": 2, "num": 300}, "y": {"start": 0.1, "stop": 7, "num": 300}}
    reference, project = Project(tmp_path / "reference"), built
    reference.configure(a=grid, chunk_seconds=1e6)
    reference.run()
    cap = int(0.8 * (reference.results / "a.nc").stat().st_size)
    earlier = project.outputs()
    project.configure(a=grid, chunk_seconds=45_000)
    run = project.start()
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (cap, cap))
    output = run.communicate(timeout=280)[0]
    assert run.returncode != 0
    assert "Traceback" not in output
    assert "check the free disk space" in output.splitlines()[-1]
    assert project.outputs() == earlier
    project.run()
    assert (project.computed(), project.outputs()) == ([], reference.outputs())


def test_a_failed_table_keeps_the_earlier_one(built):
    before = built.outputs()
    built.edit("code/toy/view.py", "return", "raise MemoryError  #")
    assert "ran out of memory" in built.run(fails=True).splitlines()[-1]
    assert built.outputs() == before


def test_a_failed_simulation_keeps_the_earlier_dataset(project):
    study = {"kind": "discovery", "trajectories": 2, "samples": 10}
    project.configure(a=study | {"system": "spring"})
    project.run("results/datasets/a.nc")
    before = project.outputs()
    project.configure(a=study | {"system": "toy.view:misspelt"})
    assert "toy.view:misspelt cannot be loaded" in project.run(fails=True).splitlines()[-1]
    assert project.outputs() == before
