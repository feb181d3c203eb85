import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import spearmanr

from eigensweep import discover
from eigensweep.discovery import Discovery
from eigensweep.errors import InputError
from eigensweep.systems import sample_system

pytest.importorskip("jax")


@pytest.fixture(scope="module")
def well():
    return discover(sample_system("relativistic_well"), model="neural")


def test_a_network_finds_an_energy_that_no_terms_hold(well):
    (law,) = well.laws
    fresh = sample_system("relativistic_well", seed=1)
    energy = (np.sqrt(1 + fresh.p**2) - 4 * np.exp(-(fresh.x**2))).to_numpy().ravel()
    assert abs(spearmanr(law(fresh), energy).statistic) > 0.99
    assert abs(np.corrcoef(law(fresh), energy)[0, 1]) > 0.99
    assert law.network.training.converged
    assert max(law.network.training.agreement) > 0.99


def test_the_seed_settles_the_network(well):
    again = discover(sample_system("relativistic_well"), model="neural")
    assert again.laws[0].network.to_dict() == well.laws[0].network.to_dict()


def test_a_saved_network_runs_without_jax(well, tmp_path):
    well.save(tmp_path / "found.nc")
    assert Discovery.load(tmp_path / "found.nc").to_json() == well.to_json()
    script = f"""
import sys
sys.modules["jax"] = sys.modules["optax"] = None
from eigensweep import discover
from eigensweep.discovery import Discovery
print(Discovery.load({str(tmp_path / "found.nc")!r}).laws[0]({{"x": 0.3, "p": 1.0}})[0])
discover([[1, 2]], model="neural")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert float(run.stdout) == well.laws[0]({"x": 0.3, "p": 1.0})[0]
    assert 'pip install "eigensweep[neural]"' in run.stderr


def test_a_network_prints_exports_and_plots(well):
    assert "restarts agree" in repr(well)
    assert json.loads(well.to_json())["laws"][0]["network"]["converged"]
    assert "g_{1}" in well.to_latex()
    assert len(well.plot().axes) == 3


def test_two_laws_are_found_and_distilled():
    data = sample_system("rigid_body")
    first, second = discover(data, model="neural").laws
    assert {*first.coefficients, *second.coefficients} == {"w1**2", "w2**2", "w3**2"}
    assert abs(spearmanr(first.network(data), second.network(data)).statistic) < 0.99


def test_a_network_that_only_mixes_the_formulas_is_no_further_law():
    laws = discover(sample_system("enzyme"), model="neural").laws
    assert sorted(sorted(law.coefficients) for law in laws) == [["C", "E"], ["C", "P", "S"]]


@pytest.mark.parametrize("control", ["random_walks", "damped_spring"])
def test_a_control_has_no_law(control):
    assert not discover(sample_system(control), model="neural").laws


def test_a_network_follows_a_leaking_energy():
    data = sample_system("damped_spring")
    (law,) = discover(data, model="neural", drift=True).laws
    energy = (4 * data.x**2 + data.v**2).to_numpy().ravel()
    assert abs(np.corrcoef(law.network(data), energy)[0, 1]) > 0.98
    assert law.drift.rate == pytest.approx(0.4, rel=0.05)


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="did you mean neural"):
        discover(np.eye(3), model="neurl")
    with pytest.raises(InputError, match="too few for a network"):
        discover(np.random.default_rng(0).normal(size=(30, 2)), model="neural")
