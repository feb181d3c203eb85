"""What `run`, `status` and `report` tell their user."""

import json
import os
import pty
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import pytest
from project import Project

from eigensweep import InputError
from eigensweep.bundle import SNAKEFILE
from eigensweep.cli import forecast
from eigensweep.cli.launch import LOG_OPTIONS, QUERIES, prepare
from eigensweep.pipeline import scheduling
from eigensweep.pipeline.jobs import Job

STATUS = ("eigensweep", "status", "config.yaml")
REPORT = ("eigensweep", "report", "config.yaml")


def states(project):
    studies = json.loads(project.run("--json", command=STATUS))["studies"]
    return {name: study["state"] for name, study in studies.items()}


def test_a_study_is_followed_from_stale_to_failed_to_fresh(tmp_path):
    project = Project(tmp_path)
    project.configure(a={"x": [1, 2]})
    assert "0 of 3 jobs done: not built yet" in project.run(command=STATUS)
    assert not project.results.exists()

    (tmp_path / "stall-1").touch()
    process = project.start()
    worker = project.wait_until_stalled()
    assert states(project) == {"a": "running"}
    os.kill(worker, 9)
    last = process.communicate(timeout=120)[0].splitlines()
    assert last[-1].startswith("studies.a: a job was stopped")
    assert len(last) < 10
    assert states(project) == {"a": "failed"}

    (tmp_path / "stall-1").unlink()
    project.configure(a={"x": [1, 3]})
    lines = project.run().splitlines()
    assert lines[:3] == ["Running 3 jobs for 1 of 1 study:", "  a: not built yet", "a: done"]
    assert lines[4:] == ["  results/a.md", "  results/a.nc"]
    assert project.run(command=STATUS) == "a  fresh\n"


def test_a_terminal_shows_the_reason_and_the_time_left_even_with_no_home(tmp_path):
    project = Project(tmp_path)
    project.configure(a={"x": [1]})
    project.run("results/a.nc")
    project.configure(a={"x": [1], "y": [2]})
    homeless = {"HOME": str(tmp_path / "factor.txt"), "XDG_CACHE_HOME": "", "TERM": "xterm"}
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "eigensweep", "run", "config.yaml", "results/a.nc"],
        cwd=tmp_path,
        env=project.environment | homeless,
        stderr=terminal,
    )
    os.close(terminal)
    shown = ""
    with (
        os.fdopen(screen, encoding="utf-8") as lines,
        suppress(OSError),
    ):  # how a closed terminal ends
        for line in lines:
            shown += line
    assert process.wait() == 0, shown
    assert "a: key y changed" in shown
    assert re.search(r"\d of 2 jobs done, about \d+ s left", shown)
    assert re.search(r"/2 +\d+ s left", shown)


def test_the_user_s_profile_wins_and_memory_is_that_of_the_allocation(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.configure(a={"x": [1]})
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "config.yaml").write_text("cores: 1")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "400")
    log = project.run("results/a.nc", "--profile", "mine", "--verbose")
    assert "Provided cores: 1 " in log
    # Each job would ask for 600 MB, and gets all that there is.
    assert re.findall(r"mem_mb=(\d+)", log) == ["419", "419"]


def test_the_scheduler_is_greedy_unless_the_user_names_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text("scheduler: ilp")
    for flags in (["--profile", "mine.yaml"], ["--scheduler=ilp"]):
        assert prepare(flags).arguments.scheduler == "ilp"
    launch = prepare([])
    assert launch.arguments.scheduler == "greedy"
    assert set(f"{QUERIES} {LOG_OPTIONS}".split()) <= set(vars(launch.arguments))
    assert not launch.has_any(f"{QUERIES} {LOG_OPTIONS}")
    for flag in ("-n", "--dag", "--summary", "--list-rules", "--lint", "--touch"):
        assert prepare([flag]).has_any(QUERIES)


@pytest.mark.parametrize(("profile", "chosen"), [("cores: 1", "greedy"), ("scheduler: ilp", "own")])
def test_so_it_is_under_snakemake_itself(tmp_path, monkeypatch, profile, chosen):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text(profile)
    flags = ["--profile", "mine.yaml", "--snakefile", str(SNAKEFILE)]
    monkeypatch.setattr(sys, "argv", ["bin/snakemake", *flags])
    scheduler = SimpleNamespace(_job_selector="own", job_selector_greedy="greedy")
    scheduling._choose_greedily_by_default(scheduler)
    assert scheduler._job_selector == chosen


def test_a_mistyped_flag_or_target_gets_one_line(tmp_path):
    with pytest.raises(InputError, match=r"^unrecognized arguments: --bogus: see"):
        prepare(["--bogus"])
    project = Project(tmp_path)
    project.configure(a={"x": [1]})
    (line,) = project.run("results/b.nc", fails=True).splitlines()
    assert line.startswith("results/b.nc: no study makes this file")


def test_an_unknown_font_is_refused_before_any_job(tmp_path):
    project = Project(tmp_path)
    project.configure(a={"kind": "perturbation", "figures": {"font": "DejaVu Serf"}})
    (line,) = project.run(fails=True).splitlines()
    assert line.startswith("config.yaml: studies.a.figures.font: 'DejaVu Serf' is not installed")
    assert not project.outputs()


def test_the_report_opens_on_the_results(tmp_path):
    project = Project(tmp_path)
    (project.code / "view.py").write_text("def write(result):\n    return '<script> [a](b) $x'\n")
    drawn = {"kind": "perturbation", "figures": {"formats": ["pdf"]}}
    project.configure(a={"x": [1]}, drawn=drawn, unbuilt={"x": [2]})
    targets = ("results/a.md", "results/figures/drawn_accuracy.pdf")
    project.run(*targets, "--out", "r.zip", command=REPORT)
    page = zipfile.ZipFile(tmp_path / "r.zip").read("r/report.html").decode()
    assert set(re.findall(r'href="(.*?)"', page)) == {"#a", "#drawn", "#unbuilt"}
    assert set(re.findall(r' id="(.*?)"', page)) == {"a", "drawn", "unbuilt"}
    assert page.count('<img src="data:image/png;base64,iVBOR') == 1
    assert (project.results / "figures" / "drawn_accuracy.txt").read_text()[:20] in page
    assert "&lt;script&gt; a $x" in page
    assert "not built yet" in page
    assert not re.search(rf"worker|<script|{re.escape(str(tmp_path))}", page)


def test_the_time_left_learns_from_the_jobs_that_ended(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(forecast, "time", clock)
    jobs = {n: Job("chunk", "", "a", "", (), seconds=1000) for n in range(6)}
    run = forecast.Forecast(jobs, slots=2)
    assert run.outlook() == forecast.Outlook({}, {"a": 3000}, 3000)
    for number in (0, 1):
        run.start(number, tmp_path / "log")
    clock.now = 3000
    for number in (0, 1):
        run.finish(number)
    assert run.outlook().total == pytest.approx(6000, 0.01)
    run.start(2, tmp_path / "log")
    (tmp_path / "log").write_text("a: solving [#...] 1/20, about 50000 s left\n")
    assert run.outlook() == forecast.Outlook({"a": "solving 1/20"}, {"a": 50000}, 50000)


def test_a_job_that_is_late_raises_the_time_left_before_it_ends(tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(forecast, "time", clock)
    short = [Job(stage, "", "short", "", (), seconds=2) for stage in ("chunk", "result", "figure")]
    long = Job("chunk", "", "long", "", (), seconds=3600)
    run = forecast.Forecast(dict(enumerate([*short, long])), slots=4)
    assert run.outlook().left == {"short": 6, "long": 3600}
    run.start(0, tmp_path / "log")
    clock.now = 62  # it is compiling
    assert run.outlook().left == pytest.approx({"short": 62 + 12 + 12, "long": 3660})
