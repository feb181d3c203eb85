import math
import sys
from pkgutil import resolve_name

import pytest
import xarray as xr

from eigensweep import InputError
from eigensweep.config import parse_config
from eigensweep.figures import vary_overview
from eigensweep.io.variants import stack_variants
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


@pytest.mark.filterwarnings("ignore:Field name")
def test_a_field_that_hides_a_method_is_named(tmp_path):
    source = "from eigensweep.studies.base import Study\nclass Mine(Study):\n    table: str"
    (tmp_path / "hiding.py").write_text(source)
    with pytest.raises(InputError, match=r"a\.kind: the field table of Mine hides the method"):
        parse_config({"studies": {"a": {"kind": "hiding:Mine", "table": "x"}}}, "", {"a": tmp_path})


def test_variants_of_the_sampled_algorithm_are_compared_by_how_they_converge():
    sizes = {"samples": 100, "surrogates": 300, "replicates": 2}
    spec = study(kind="iras_sampled", sigma_bar=[0.45, 0.95], **sizes).spec
    summary = resolve_name(f"{spec.summary()}:summarise")(spec.run())
    assert next(iter(summary.items())) == ("average_converged_share", 0.5)


def test_the_overview_s_caption_names_lines_and_seeds_only_if_it_has_them():
    def caption(**vary):
        values = range(math.prod(map(len, vary.values())))
        parts = [xr.Dataset({"v": value}) for value in values]
        return vary_overview.caption(stack_variants(parts, vary, [{"v": v} for v in values]))

    assert caption(file=["a", "b"], seed=[0, 1]) == caption(noise=[0.1, 0.2]) == ""
    assert caption(noise=[0.1, 0.2], seed=[0, 1]) == "Lines join the means over the seeds."
