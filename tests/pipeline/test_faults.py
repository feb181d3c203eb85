"""After each fault, the same command finishes the work and gives an undisturbed run's bytes."""

import os
import resource
import signal

import pytest
from project import Project

STUDY = {"x": [1, 2]}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    project.configure(a=STUDY)
    project.run()
    return project.outputs()


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.configure(a=STUDY, chunk_seconds=1)
    return project


@pytest.fixture
def stalled(project):
    """A run in which one chunk is finished and the other hangs, and the hanging process."""
    (project.folder / "stall-2").touch()
    run = project.start("--cores", "2", start_new_session=True)
    try:
        job = project.wait_until_stalled()
        next(line for line in run.stdout if "Finished jobid" in line)
        (project.folder / "stall-2").unlink()
        yield run, job
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        run.communicate()


@pytest.mark.parametrize("victim", ["job", "snakemake"])
def test_a_kill_loses_only_the_unfinished_chunk(project, stalled, undisturbed, victim):
    run, job = stalled
    assert "another run is writing here" in project.run(fails=True)
    if victim == "job":
        os.kill(job, signal.SIGKILL)
    else:
        os.killpg(run.pid, signal.SIGKILL)
    assert run.wait(timeout=60) != 0
    if victim == "job":
        assert "studies.a: a job was stopped" in run.stdout.read().splitlines()[-1]
    (project.results / ".a.nc.1234abcd.partial").write_text("left by a killed writer")
    assert "was stopped" not in project.run()
    assert project.computed() == ["2,1"]
    assert project.outputs() == undisturbed


def test_a_truncated_chunk_is_recomputed(project, undisturbed):
    project.run()
    chunk = next(project.results.glob(".work/chunks/a/*.nc"))
    chunk.write_bytes(chunk.read_bytes()[:-100])
    (project.results / "a.nc").unlink()
    project.run()
    assert len(project.computed()) == 1
    assert project.outputs() == undisturbed


def test_a_full_disk_leaves_no_half_written_file(tmp_path):
    """A cap on the size of files stands in for the disk: chunks fit under it, the result not."""
    grid = {"x": {"start": 1, "stop": 2, "num": 300}, "y": {"start": 0.1, "stop": 7, "num": 300}}
    reference, project = Project(tmp_path / "reference"), Project(tmp_path / "full")
    reference.configure(a=grid, chunk_seconds=1e6)
    reference.run()
    cap = int(0.8 * (reference.results / "a.nc").stat().st_size)
    project.configure(a=grid, chunk_seconds=45_000)
    run = project.start()
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (cap, cap))
    output = run.communicate(timeout=280)[0]
    assert run.returncode != 0
    assert "Traceback" not in output
    assert "check the free disk space" in output.splitlines()[-1]
    assert project.outputs() == {}
    project.run()
    assert (project.computed(), project.outputs()) == ([], reference.outputs())


def test_a_failed_simulation_keeps_the_earlier_dataset(project):
    study = {"kind": "discovery", "trajectories": 2, "samples": 10}
    project.configure(a=study | {"system": "spring"})
    project.run("results/datasets/a.nc")
    before = project.outputs()
    project.configure(a=study | {"system": "toy.view:misspelt"})
    assert "toy.view:misspelt cannot be loaded" in project.run(fails=True).splitlines()[-1]
    assert project.outputs() == before
