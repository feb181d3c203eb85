import sys

import pytest

from eigensweep import InputError
from eigensweep.config import parse_config
from eigensweep.pipeline.jobs import jobs_of
from eigensweep.pipeline.planner import plan_studies

SPRING = {"kind": "discovery", "system": "spring"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("r10.csv", "r2.CSV", "README.txt", ".r3.csv", "~$r4.xlsx", "old/r2.CSV"):
        (tmp_path / "runs" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "runs" / name).write_text("x\n1")
    (tmp_path / "broken.py").write_text("1 / 0")
    (tmp_path / "plain.py").write_text("class Decay: ...")


def study(**keys):
    return parse_config({"studies": {"a": keys}}).studies[0]


def chunks(**keys):
    (plan,) = plan_studies(parse_config({"studies": {"a": keys}}))
    return [[p.digest for p in job.parts] for job in jobs_of(plan) if job.stage == "chunk"]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("runs", ["r2.CSV", "r10.csv"]),
        ("runs/r*", ["r2.CSV", "r10.csv"]),
        (["runs/**/*.CSV", "runs/r2.CSV"], ["old/r2.CSV", "r2.CSV"]),
    ],
)
def test_folders_and_patterns_stand_for_their_files(given, names):
    assert study(kind="discovery", vary={"file": given}).vary == {"file": names}
    together = study(kind="discovery", file=given)
    assert together.parameters["file"] == names
    assert len(together.spec.sweeps(0)[0].paths) == 2


def test_values_are_those_that_the_kind_makes_of_them():
    vary = {"seed": ["1", 2], "samples": {"start": 10, "stop": 15, "num": 3}, "drift": [False]}
    found = study(**SPRING, vary=vary)
    assert found.vary == {"drift": [False], "samples": [10, 12, 15], "seed": [1, 2]}
    assert [(spec.samples, seed) for spec, seed in found.variants][:3] == [
        (10, 1),
        (10, 2),
        (12, 1),
    ]


def test_an_axis_of_the_kind_stays_one():
    found = study(kind="iras_stability", vary={"sigma": [0.1, 0.2]})
    assert (found.vary, found.spec.sigma) == ({}, (0.1, 0.2))


def test_variants_share_jobs_and_keep_their_chunks_as_values_are_added():
    (few,), (more,) = (chunks(**SPRING, vary={"seed": seeds}) for seeds in ([1, 2], [0, 1, 2]))
    assert more[1:] == few
    assert len(chunks(**SPRING, vary={"seed": list(range(100))})) > 2


def test_a_seed_that_is_not_used_is_computed_once():
    grid = {"kind": "iras_stability", "epsilon": 1}
    assert chunks(**grid, vary={"seed": [0, 1]}) == chunks(**grid)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (SPRING | {"vary": {"nois": [1]}}, "a.vary.nois: unknown key: did you mean noise?"),
        (SPRING | {"vary": {"noise": [0, -1]}}, "a.vary.noise: -1.0 is outside"),
        (SPRING | {"vary": {"noise": [1, 1.0]}}, "a.vary.noise: 1.0 occurs twice"),
        (SPRING | {"vary": {"noise": []}}, "a.vary.noise: is empty"),
        (SPRING | {"vary": {"noise": {"start": 0, "stop": 1}}}, "a.vary.noise.num: is missing"),
        (SPRING | {"vary": {"seed": [-1]}}, "a.vary.seed: -1 is outside"),
        (SPRING | {"vary": ["noise"]}, "a.vary: names no keys"),
        (SPRING | {"vary": {"seed": list(range(10_001))}}, "a.vary: makes 10,001 variants"),
        (SPRING | {"vary": {"file": "none/*.csv"}}, "a.vary.file: there is no file"),
        (SPRING | {"reads": "absent.csv"}, "a.reads: there is no file"),
        (SPRING | {"figures": {"formats": "gif"}}, "a.figures.formats: 'gif' cannot be used"),
        ({"kind": "rfmr", "vary": {"rates": [[1, 2]]}}, "give one each. (With rates: [1, 2].)"),
        ({"kind": "quasispecies", "file": "runs"}, "apart with `vary: {file: runs}`"),
        ({"kind": "absent:Decay"}, "a.kind: there is no module absent: put it beside the config"),
        ({"kind": "plain.py:Decay"}, "write decay:Decay for Decay in decay.py"),
        ({"kind": "plain:Decay"}, "plain.py has no study Decay"),
        ({"kind": "broken:Decay"}, "broken.py, line 1"),
    ],
)
def test_bad_input_names_the_key(keys, message):
    with pytest.raises(InputError) as caught:
        study(**keys)
    assert message in str(caught.value)
