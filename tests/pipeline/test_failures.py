import pytest

from eigensweep import InputError
from eigensweep.cli.run import run
from eigensweep.config import parse_config
from eigensweep.pipeline.failures import explained
from eigensweep.pipeline.jobs import jobs_of
from eigensweep.pipeline.planner import plan_studies, read_input_files
from eigensweep.pipeline.scheduling import check_cluster_paths

SERIES = "x,y,z\n" + "".join(f"{i},{i * i % 7},{i**3 % 11}\n" for i in range(40))


@pytest.mark.parametrize(
    ("table", "study", "key", "column"),
    [
        (SERIES, {"kind": "discovery", "file": "t.csv"}, "time", "x"),
        (SERIES, {"kind": "learning", "problem": "regression", "data": "t.csv"}, "target", "y"),
        ("seq,w\nA,1\nC,2\n", {"kind": "quasispecies", "file": "t.csv"}, "fitness", "w"),
    ],
    ids=["discovery", "learning", "quasispecies"],
)
def test_a_wrong_column_is_found_before_the_run(table, study, key, column, tmp_path, monkeypatch):
    def read(name):
        (plan,) = plan_studies(parse_config({"studies": {"a": study | {key: name}}}))
        read_input_files(jobs_of(plan), "my.yaml")

    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(table)
    read(column)
    with pytest.raises(InputError, match=r"my.yaml: studies.a: .*no column 'absent'"):
        read("absent")


@pytest.mark.parametrize(
    ("error", "message"),
    [(MemoryError(), "ran out of memory"), (KeyError("k"), "failed with KeyError: 'k'")],
)
def test_any_failure_leaves_one_message(error, message, tmp_path):
    with pytest.raises(SystemExit, match=message) as stop, explained(tmp_path, "a", "1"):
        raise error
    assert [note.read_text() for note in tmp_path.iterdir()] == [str(stop.value)]


@pytest.mark.parametrize("name", ["studies", "config.yaml.txt", "data.csv"])
def test_a_file_that_is_no_output_is_read_as_the_config(name, tmp_path):
    (tmp_path / name).write_text("x,y")
    with pytest.raises(InputError, match="holds no keys"):
        run([str(tmp_path / name)])


@pytest.mark.parametrize(
    ("python", "folder"), [("/my env/python", "a"), ("/python", "$HOME"), ("/python", "a\\b")]
)
def test_a_path_that_a_cluster_job_would_misread_is_refused(python, folder):
    check_cluster_paths("/josé/python", ["O'Brien's work (2)"])
    with pytest.raises(SystemExit, match="cannot pass the"):
        check_cluster_paths(python, [folder])


@pytest.mark.parametrize("entry", ["seed", "my.yaml", "studies.a.sigma=0.5"])
def test_a_mistyped_override_is_explained(entry):
    with pytest.raises(InputError, match=f"--config: {entry} cannot be read"):
        run(["--config", entry])


def test_a_file_name_that_is_too_long_is_named():
    with pytest.raises(InputError, match="there is no file"):
        parse_config({"studies": {"a": {"kind": "discovery", "file": "x" * 5000}}})
