"""Published measurements, as they come."""

import numpy as np
import pytest

from eigensweep import discover
from eigensweep.iras.steps import angle_between


def ratio(law, term, other):
    return law.coefficients[term] / law.coefficients[other]


def test_pinene(real_data):
    found = discover(real_data / "series/pinene.csv")
    pyronene, total = sorted(found.laws, key=lambda law: len(law.terms))
    assert pyronene.variables == ["a.pin", "pyron"]
    assert ratio(pyronene, "a.pin", "pyron") == pytest.approx(0.03, rel=0.02)
    span = np.array([[law.coefficients.get(c, 0) for law in found.laws] for c in found.columns])
    assert np.degrees(angle_between(span @ np.linalg.lstsq(span, np.ones(5))[0], np.ones(5))) < 4
    assert not total.held_out


def test_covid_identities_have_whole_coefficients_and_their_broken_rows(real_data):
    found = discover(real_data / "series/covid-italy.csv")
    broken = {str(law): len(law.broken_rows) for law in found.laws}
    tests = "{0}_test_molecolare - {0}_test_antigenico_rapido"
    assert broken["totale_ospedalizzati - ricoverati_con_sintomi - terapia_intensiva"] == 1
    assert broken["totale_positivi - totale_ospedalizzati - isolamento_domiciliare"] == 2
    assert broken["totale_casi - totale_positivi - dimessi_guariti - deceduti"] == 13
    assert broken["totale_casi - " + tests.format("totale_positivi")] == 10
    assert broken["tamponi - " + tests.format("tamponi")] == 0
    assert {law.kind for law in found.laws} == {"identity"}
    assert found.time == "data"
    assert found.columns_set_aside["stato"] == "text"


def test_ecoli_gives_the_identity_and_the_growth_law(real_data):
    lineage = "FOV_ID_ss,channel_ID_ss"
    identity, growth = discover(real_data / "series/ecoli-glucose.txt", trajectory=lineage).laws
    assert (str(identity), identity.kind) == ("s_d_um_ss - s_b_um_ss - delta_s_ss", "identity")
    assert ratio(growth, "log(s_b_um_ss)", "log(s_d_um_ss)") == pytest.approx(-1, abs=0.03)
    rate = ratio(growth, "elongation_rate_ss*gen_time_min_ss", "log(s_d_um_ss)")
    assert rate == pytest.approx(-0.70, abs=0.02)


def test_mars_moves_on_a_conic_in_a_plane(real_data):
    plane, conic = discover(real_data / "series/mars.csv", columns="x,y,z").laws
    normal = [plane.coefficients[axis] for axis in "xyz"]
    assert np.degrees(angle_between(normal, [0.024555, -0.416782, 0.908675])) < 0.001
    assert conic.expression.as_poly().total_degree() == 2
    assert conic.tightness < 1e-3


def test_lynx_and_hare_establish_nothing(real_data):
    found = discover(real_data / "series/lynx-hare.csv")
    assert found.laws == ()
    assert repr(found).startswith("Nothing established")
