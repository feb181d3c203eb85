import subprocess
import sys

import pytest

from eigensweep import InputError
from eigensweep.bundle import ROOT
from eigensweep.config import load_config
from eigensweep.pipeline.planner import plan_studies

GRID = "studies:\n  my_grid:\n    kind: iras_stability\n    "


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_load(text, **overrides):
        (tmp_path / "config.yaml").write_text(text, encoding="utf-8")
        return load_config([(tmp_path / "config.yaml").relative_to(tmp_path)], overrides)

    return write_and_load


def test_axes_are_values_lists_or_spans(load):
    text = "sigma: 1e-5\n    sigma_bar: {start: 0.1, stop: 0.5, num: 5}\n    "
    text += "epsilon: {start: 1e-3, stop: 10, num: 5, scale: log}\n    max_iterations: 010"
    (study,) = load(GRID + text).studies
    assert study.spec.sigma == (1e-5,)
    assert study.spec.sigma_bar == (0.1, 0.2, 0.3, 0.4, 0.5)
    assert study.spec.epsilon == (1e-3, 0.01, 0.1, 1, 10)
    assert study.spec.max_iterations == 10


def test_a_longer_span_meets_the_values_of_a_shorter_one(load):
    short, long = (
        load(GRID + f"sigma_bar: {{start: 0.007, stop: {stop}, num: {num}}}").studies[0].spec
        for stop, num in ((0.7, 100), (2.1, 300))
    )
    assert long.sigma_bar[:100] == short.sigma_bar


def test_the_order_of_keys_leaves_no_trace(load):
    study = "studies: {{a: {{kind: mutation_transition, operations: {{{}: 1, {}: 1}}}}}}"
    orders = [("insertion", "deletion"), ("deletion", "insertion")]
    assert (
        len({load(study.format(*keys)).studies[0].spec.model_dump_json() for keys in orders}) == 1
    )


def test_default_studies_stand_in_and_overrides_reach_them(load):
    config = load("seed: 3", studies={"stability": {"max_iterations": "7"}})
    specs = {study.name: study.spec for study in config.studies}
    assert {"rfmr", "stability", "error_threshold"} <= set(specs)
    assert (config.settings.seed, specs["stability"].max_iterations) == (3, 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GRID + "sigma: [0.5, 1.2]", "studies.my_grid.sigma: 1.2 is outside (0, 1): the noise"),
        (GRID + "sigmabar: 1", "studies.my_grid.sigmabar: unknown key: did you mean sigma_bar?"),
        (GRID + "sigma: 0.1\n    sigma: 0.2", 'line 5: found duplicate key "sigma"'),
        (GRID + "sigma: []", "studies.my_grid.sigma: the axis is empty"),
        (GRID + "sigma:", "studies.my_grid.sigma: the axis is empty"),
        (GRID + "sigma: [0.1, 0.1]", "studies.my_grid.sigma: 0.1 occurs twice"),
        (GRID + "sigma: 0,5", "studies.my_grid.sigma: '0,5' cannot be used"),
        (GRID + "epsilon: [true]", "studies.my_grid.epsilon: true and false"),
        (GRID + "epsilon: .nan", "studies.my_grid.epsilon: nan cannot be used"),
        (
            GRID + "epsilon: {start: 0, stop: 1, num: 0}",
            "studies.my_grid.epsilon.num: 0 is outside",
        ),
        (GRID + "epsilon: {start: 0, stop: 1, num: 1e12}", "studies.my_grid.epsilon.num:"),
        (GRID + "epsilon: {start: 0, stop: 1}", "studies.my_grid.epsilon.num: is missing"),
        (GRID + "epsilon: {start: 0, stop: 1, num: 3, scale: log}", "epsilon: a log scale"),
        (GRID + "epsilon: {start: 0, stop: 1, num: 99999}", "studies.my_grid: a grid of 199 sigma"),
        (GRID + "sigma: [0.5", "line 4"),
        ("studies:\n  ../up: {kind: rfmr}", "studies.../up: the name becomes a file name"),
        ("studies:\n  a: {kind: rfm}", "studies.a.kind: 'rfm' is no kind of study: did you mean"),
        ("studies:\n  a:", "studies.a.kind: is missing"),
        ("studies:\n  a: {kind: rfmr, rates: [1, 2]}", "studies.a.start: has 5 values for 2 rates"),
        (
            "studies:\n  a: {kind: error_threshold, peak: 1}",
            "studies.a.peak: this landscape has no",
        ),
        ("studies:\n  a: {kind: rfmr}\n  A: {kind: rfmr}", "studies.A: its file A.nc"),
        ("studies: {1: {kind: rfmr}, '1': {kind: rfmr}}", "as text and as a number"),
        (GRID + "sigma: {start: 0.1, stop: 0.5, step: 0.1}", "step: unknown key: choose from num"),
        ("studies:\n  a: {kind: methods, system: spring}", "studies.a.system: is no list"),
        ('studies:\n  a: {kind: discovery, file: "data\\trial.csv"}', "a control character"),
        ("studies:\n  a: {kind: rfmr, time_step: 1e300}", "studies.a.time_step: the samples"),
        ("results: ~sweeps/a", "results: ~sweeps is no home folder"),
        ("studies:", "studies: is empty"),
        ("studies: [a]", "studies: names no keys"),
        ("study: {}", "study: unknown key: did you mean studies?"),
        ("seed: -1", "seed: -1 is outside"),
        ("", "holds no keys"),
    ],
)
def test_bad_input_names_the_key(load, text, message):
    with pytest.raises(InputError) as caught:
        plan_studies(load(text))
    assert str(caught.value).startswith("config.yaml: ")
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_an_encoding_that_snakemake_cannot_read_is_named(encoding, tmp_path):
    (tmp_path / "a.yaml").write_text("seed: 1  # é", encoding=encoding)
    with pytest.raises(InputError, match="is not UTF-8"):
        load_config([tmp_path / "a.yaml"])


@pytest.mark.parametrize("config", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_configs_are_planned_without_importing_numerics(config, tmp_path):
    script = (
        "import sys, pathlib, eigensweep.cli\n"
        "from eigensweep.config import load_config\n"
        "from eigensweep.pipeline.planner import plan_studies\n"
        "assert plan_studies(load_config([pathlib.Path(sys.argv[1])]))\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, config], cwd=tmp_path, check=True)
