"""Simulated systems. benchmarks/validate_discovery.py repeats this over many seeds."""

import numpy as np
import pytest

from eigensweep import discover
from eigensweep.discovery import coefficient_error
from eigensweep.systems import SYSTEMS, find_system, rfmr_dataset, sample_system
from eigensweep.systems.biology import published_lotka_volterra


@pytest.mark.parametrize("name", [name for name in SYSTEMS if name not in ("protein", "kepler")])
def test_catalogue_systems_give_their_laws_and_controls_none(name):
    system = find_system(name)
    found = discover(sample_system(name), terms=system.terms)
    assert coefficient_error(found, system.laws) < 0.02


def test_keplers_orbits_also_give_a_component_of_the_runge_lenz_vector():
    system = find_system("kepler")
    found = discover(sample_system("kepler"), terms=system.terms)
    components = [
        {"x/sqrt(x**2 + y**2)": 1, "vx*vy*y": 1, "vy**2*x": -1},
        {"y/sqrt(x**2 + y**2)": 1, "vx*vy*x": 1, "vx**2*y": -1},
    ]
    assert min(coefficient_error(found, [*system.laws, each]) for each in components) < 0.02


def test_the_loosely_regulated_sum_of_the_proteins_is_a_lead():
    found = discover(sample_system("protein", trajectories=30))
    assert found.laws == ()
    assert found.leads[0].coefficients == pytest.approx({"P": 1, "S": 1}, rel=0.05)
    assert found.leads[0].kind == "correlation"


def test_one_orbit_gives_the_energy_and_not_its_square():
    found = discover(sample_system("spring", trajectories=1))
    assert coefficient_error(found, [{"x**2": 4, "v**2": 1}]) < 0.02
    assert "that orbit alone" in repr(found)


def test_the_published_lotka_volterra_example():
    frame = published_lotka_volterra().to_dataframe()
    (law,) = discover(frame).laws
    true = 0.02 * frame.x - 0.1 * np.log(frame.x) + 0.025 * frame.y - 0.2 * np.log(frame.y)
    assert set(law.coefficients) == {"x", "y", "log(x)", "log(y)"}
    assert abs(np.corrcoef(law(frame), true)[0, 1]) >= 0.9999


def test_the_papers_ring_whose_sites_differ_in_spread_but_not_in_noise():
    ring = rfmr_dataset(
        (2, 5, 5, 0, 1),
        (0.71, 0.9, 0.28, 0.8, 0.76),
        time_step=1e-3,
        samples=2000,
        noise_variance=1e-5,
    )
    assert coefficient_error(discover(ring.measured), find_system("rfmr").laws) < 0.03


def test_the_error_against_the_truth_notices_a_wrong_ratio_term_or_count(energy):
    assert coefficient_error(energy, [{"x**2": 4.4, "v**2": 1}]) == pytest.approx(0.1, abs=0.02)
    assert coefficient_error(energy, [{"x**4": 4, "v**2": 1}]) == np.inf
    assert coefficient_error(energy, []) == np.inf


def test_levels_that_differ_by_little_more_than_heavy_noise_still_count_as_several():
    found = discover(sample_system("lotka_volterra", samples=200, noise=0.15))
    assert coefficient_error(found, find_system("lotka_volterra").laws) < 0.05
