import json
import os
import shutil

import netCDF4
import pytest
import xarray as xr
from project import Project

from eigensweep.bundle import SNAKEFILE

REBUILD_A = {"compute_chunk a", "store_result a", "write_table a"}
REBUILD_B = {job.replace(" a", " b") for job in REBUILD_A}
A, B = {"x": [1, 2], "y": [3]}, {"x": [5], "factor": "other.txt"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original"))
    (project.folder / "other.txt").write_text("2")
    project.configure(a=A, b=B)
    project.run()
    return project


@pytest.fixture
def built(original, tmp_path):
    """A copy with new times and no .snakemake/, in a folder whose name needs quoting."""
    folder = tmp_path / "it's $HOME & é"
    skip = shutil.ignore_patterns(".snakemake")
    return Project(shutil.copytree(original.folder, folder, ignore=skip, copy_function=shutil.copy))


def test_result_holds_the_values_and_their_provenance(original):
    result = xr.load_dataset(original.results / "a.nc")
    assert result.value.values.tolist() == [[7], [17]]
    assert json.loads(result.spec) == {"kind": "toy", "factor": "factor.txt"} | A
    assert (result.seed, result.format_version) == (0, 2)
    assert "xarray" in json.loads(result.library_versions)
    assert list(json.loads(result.input_sha256)) == ["factor.txt"]
    assert result.code_digest


def test_a_second_run_does_nothing(original):
    assert "Nothing to be done" in original.run()


def test_touches_comments_and_spelling_rerun_nothing(built):
    built.edit("code/toy/science.py", "import os", '"""Docs."""\nimport os  # why')
    built.configure(b=B, a={"y": 3.0, "x": {"start": 1, "stop": 2, "num": 2}}, chunk_seconds=1)
    for path in (
        built.folder / "factor.txt",
        *built.results.rglob("chunks/*/*"),
        built.results / "a.nc",
    ):
        path.touch()
    assert built.pending() == set()


def test_swapped_parameters_rerun_their_study_alone(built):
    built.configure(a={"x": A["y"], "y": A["x"]}, b=B)
    assert built.pending() == REBUILD_A
    assert built.pending("results/a.nc") == REBUILD_A - {"write_table a"}


def test_a_changed_input_file_is_noticed_behind_an_old_date(built):
    (built.folder / "other.txt").write_text("3")
    os.utime(built.folder / "other.txt", (0, 0))
    assert built.survey() == {"a": "fresh", "b": "stale file other.txt changed"}


def test_code_reruns_what_uses_it(built):
    built.edit("code/toy/view.py", "str(", "repr(")
    assert built.pending() == {"write_table a", "write_table b"}
    built.edit("code/toy/science.py", "- grid.y", "+ grid.y")
    assert set(built.survey().values()) == {"stale module toy.science changed"}


def test_queries_tell_the_truth_and_write_nothing(built):
    def listed(kind):
        return {line for line in built.run("--list-changes", kind).split() if "results/" in line}

    before = built.everything()
    assert listed("params") == set()
    built.configure(a=A | {"x": [7]}, b=B)
    built.edit("other.txt", "2", "3")
    assert {"results/a.nc", "results/a.md"} <= listed("params")
    assert {path for path in listed("input") if ".work" not in path} == {
        "results/b.nc",
        "results/b.md",
    }
    preview = built.run("-n", "--rerun-triggers", "mtime")
    assert all(cause in preview for cause in ("key x changed", "file other.txt changed"))
    assert "digraph" in built.run("--dag")
    assert "cannot be declared fresh" in built.run("--touch", fails=True).splitlines()[-1]
    assert built.everything() == before


def test_a_read_only_project_answers_queries_and_has_nothing_to_build(built):
    # Root may write anywhere, unless it gives up that right.
    under = ["setpriv", "--bounding-set", "-dac_override"] if os.getuid() == 0 else []
    if under and not shutil.which("setpriv"):
        pytest.skip("root cannot give up its rights here")
    folders = [built.folder, *(path for path in built.folder.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    try:
        assert "no update" in built.run("--summary", under=under)
        built.run(under=under)
        assert "compute_chunk" in built.run("-n", "--forceall", under=under)
    finally:
        for folder in folders:
            folder.chmod(0o755)


def test_a_renamed_study_computes_nothing_and_can_be_extended(built):
    before = xr.load_dataset(built.results / "a.nc")
    built.configure(c=A, a={"x": [9]})
    built.run("--cores", "1")
    assert built.computed() == ["9,1"]
    xr.testing.assert_identical(
        xr.load_dataset(built.results / "c.nc"), before.assign_attrs(study="c")
    )
    built.configure(c=A | {"x": [1, 2, 4]})
    built.run("results/c.nc")
    assert built.computed() == ["4,3"]


def test_a_result_alone_serves_a_colleague_unless_it_was_altered(built):
    before = built.outputs()
    shutil.rmtree(built.results / ".work")
    with netCDF4.Dataset(built.results / "b.nc", "r+") as file:
        file["value"][0, 0] = 0
    built.run()
    assert (built.computed(), built.outputs()) == (["5,1"], before)
    os.utime(built.results / "a.nc", (2**32, 2**32))  # unpacked in an earlier time zone
    (built.results / "a.md").unlink()
    built.run()
    assert built.outputs() == before


def test_a_forced_job_reruns_what_follows(built):
    assert built.pending("results/a.md", "--forcerun", "compute_chunk") == REBUILD_A
    built.run("results/b.nc", "--forceall")
    assert built.computed() == ["5,1"]


def test_a_new_seed_only_restamps_a_study_that_draws_nothing(built):
    assert built.pending("--config", "seed=1") == {"store_result a", "store_result b"}


def test_results_may_go_into_the_working_directory(built):
    assert built.pending("--config", "results=.") == REBUILD_A | REBUILD_B


def test_a_result_from_elsewhere_is_stale_even_if_dated_in_the_future(built):
    shutil.copy(built.results / "b.nc", built.results / "a.nc")
    os.utime(built.results / "a.nc", (2**32, 2**32))
    assert built.survey() == {"a": "stale a.nc was altered", "b": "fresh"}


def test_extending_computes_new_cells_and_going_back_restores_the_bytes(built):
    before = built.outputs()
    built.configure(a={"x": [1, 1.5, 2], "y": [3, 4]}, b=B)
    built.run()
    assert built.computed() == ["1,4", "1.5,3", "1.5,4", "2,4"]
    assert (built.results / "a.md").read_text() == "[[7.0, 6.0], [12.0, 11.0], [17.0, 16.0]]"
    built.configure(a=A, b=B)
    built.run()
    assert (built.computed(), built.outputs()) == ([], before)
    assert len(list(built.results.glob(".work/chunks/a/*"))) == 1


@pytest.mark.parametrize(
    "command",
    [
        ("eigensweep", "run", "config.yaml"),
        ("snakemake", "--snakefile", str(SNAKEFILE), "--configfile", "config.yaml"),
    ],
)
def test_bad_input_stops_all_jobs_with_one_message(built, command):
    before = built.outputs()
    built.configure(a={"x": [9]}, b={"kind": "iras_stability", "sigma": 1.2})
    output = built.run(command=command, fails=True)
    assert output.count("config.yaml: studies.b.sigma: 1.2 is outside (0, 1)") == 1
    assert built.outputs() == before


def test_another_snakefile_imports_the_workflow_as_a_module(built):
    (built.folder / "Snakefile").write_text(
        "from eigensweep.bundle import SNAKEFILE\n"
        "module sweep:\n"
        "    snakefile: str(SNAKEFILE)\n"
        '    config: {"results": "out", "studies": {"c": {"kind": "toy", "x": 4, '
        '"factor": "factor.txt"}}}\n'
        "use rule * from sweep as sweep_*\n"
        "rule mine:\n"
        '    input: "out/c.md"\n'
        '    output: "mine.txt"\n'
        '    shell: "cp {input} {output}"\n'
    )
    command = ("snakemake", "--cores", "1", "mine.txt")
    built.run(command=command)
    assert (built.folder / "mine.txt").read_text() == "[[39.0]]"
    assert "Nothing to be done" in built.run(command=command)


def test_the_report_holds_each_study_under_its_topic(built):
    built.run(command=("eigensweep", "report", "config.yaml", "--out", "$PYTHONPATH/r.html"))
    report = (built.folder / "$PYTHONPATH" / "r.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("Other studies", 'id="a"', 'id="b"'))


def test_a_stack_of_variants_does_not_depend_on_their_chunks(tmp_path):
    whole, cut = Project(tmp_path / "whole"), Project(tmp_path / "cut")
    for project, seconds in ((whole, 100), (cut, 1)):
        project.configure(seconds, a={"x": 1, "vary": {"y": [[1], [1, 2]]}})
        project.run("results/a.nc")
    assert cut.outputs() == whole.outputs()
