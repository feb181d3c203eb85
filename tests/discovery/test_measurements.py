"""Published measurements, and tables that stand for others, as they come."""

import numpy as np
import pytest
import sympy

from eigensweep import InputError, discover
from eigensweep.discovery.expressions.formulas import gradient, parse
from eigensweep.discovery.request import Request
from eigensweep.iras.steps import angle_between


def ratio(law, term, other):
    return law.coefficients[term] / law.coefficients[other]


def is_conic(law):
    """As a quadratic, or in the focal form r + e·(x, y, z)."""
    axes = sympy.symbols("x y z")
    radius = sympy.sqrt(sum(axis**2 for axis in axes))
    rest = law.expression.subs(radius, 0).as_poly(*axes)
    return rest.total_degree() == (1 if law.expression.has(radius) else 2)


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
    assert is_conic(conic)
    assert conic.tightness < 1e-3


def test_lynx_and_hare_establish_nothing(real_data):
    found = discover(real_data / "series/lynx-hare.csv")
    assert found.laws == ()
    assert repr(found).startswith("Nothing established")


def assert_are(laws, truths, rows, within=0.03):
    """As many laws as truths, whose gradients span those of the truths on the rows."""
    assert len(laws) == len(truths)
    spread = np.nanstd(rows.values, axis=1)
    values = np.where(
        np.isnan(rows.values), np.nanmedian(rows.values, axis=1)[:, None], rows.values
    )
    found = np.array([gradient(law.expression, rows.names, values, spread) for law in laws]).T
    basis = np.linalg.qr(found)[0]
    for truth in truths:
        slopes = gradient(parse(truth, rows.names, "truth"), rows.names, values, spread).T[
            ..., None
        ]
        across = slopes - basis @ (basis.mT @ slopes)
        assert np.median(np.linalg.norm(across, axis=1) / np.linalg.norm(slopes, axis=1)) < within


def case(file, *truths, **options):
    return pytest.param(file, truths, options, id=file.split("/")[1])


POWER_LAWS = (
    "density*diameter**3/mass",
    "gravity*diameter**2/mass",
    "escape_velocity**2*diameter/mass",
)
ARMS = "(x1 - 1200)**2 + (y1 - 1220)**2", "(x2 - x1)**2 + (y2 - y1)**2"


@pytest.mark.parametrize(
    ("file", "truths", "options"),
    [
        case("series/exoplanets.csv", "3*ln(semimajoraxis) - 2*ln(period) - ln(hoststar_mass)"),
        case("series/planets.csv", *POWER_LAWS),
        case("series-cases/rigid-arms-smooth-error.csv", *ARMS),
        case("series-cases/compass-circle.csv", "(mx - 40)**2 + (my + 90)**2"),
        case("series-cases/missing-code.csv", "SW_IN + LW_IN - SW_OUT - LW_OUT - NETRAD"),
        case("series-cases/sparse-subjects.csv", "a + b + c", trajectory="subject"),
        case("series-cases/subject-column.csv", "a + b"),
        case("series-cases/parameter-per-run.csv", "v**2 + k*x**2"),
        case("series-cases/bursts.csv", "v**2 + 4*x**2"),
        case("series-cases/error-columns.csv", "x**2 + 0.25*v**2", errors="x=x_err,v=v_err"),
        case("series-cases/michaelis-menten.csv", "rate - 10*S/(2.5 + S)"),
        case("series-cases/position-only.csv", "dx_dt**2 + 4*x**2"),
        case("series-cases/long-format.csv", "v**2 + 4*x**2", long="variable,value"),
    ],
)
def test_known_laws_are_found_in_their_true_form(real_data, file, truths, options):
    found = discover(real_data / file, **options)
    request = Request(real_data / file, long=options.get("long"))
    rows = request.select(None, None, request.formulas(truths, "truths")).series
    assert_are(found.laws, truths, rows)
    assert not found.hints
    assert not any(law.empirical for law in found.laws)


PARTS = "oil - coal - gas - nuclear - wind - solar - hydro - pumping - bio - exchange"


@pytest.mark.parametrize(
    ("file", "identities"),
    [
        ("inflow-outflow.csv", {"Inflow - Spill - Outflow": 0}),
        ("sum-of-six.csv", {"total - p1 - p2 - p3 - p4 - p5 - p6": 0}),
        ("flags.csv", {"RECO - GPP - NEE": 0, "q1 - q2": 0}),
        ("magnitude-column.csv", {"B**2 - Bx**2 - By**2 - Bz**2": 0}),
        ("grid-balance.csv", {f"load - {PARTS}": 461}),
        ("latin1-text.xls", {"Total - Nucléaire - Éolien": 0}),
    ],
)
def test_identities_stand_alone(real_data, file, identities):
    found = discover(real_data / "series-cases" / file, encoding="latin-1")
    assert {str(law): len(law.broken_rows) for law in found.laws} == identities
    assert {law.kind for law in found.laws} == {"identity"}


def test_the_flux_towers_carbon_balance_is_found_among_all_its_columns(real_data):
    found = discover(real_data / "series/flux-tower.xlsx")
    assert "RECO_NT_VUT_REF - NEE_VUT_REF - GPP_NT_VUT_REF" in map(str, found.laws)
    assert "-9999 was read as a gap in 28 columns." in found.notes


@pytest.mark.parametrize(
    ("body", "normal"),
    [("venus", [0.057616, -0.409608, 0.910440]), ("ceres", [0.181022, -0.419857, 0.889354])],
)
def test_other_bodies_move_on_conics_in_planes(real_data, body, normal):
    laws = discover(real_data / f"series/{body}.csv").laws
    plane, conic = sorted(laws, key=lambda law: not all(term.is_Symbol for term in law.terms))
    assert np.degrees(angle_between([plane.coefficients[axis] for axis in "xyz"], normal)) < 0.01
    assert is_conic(conic)
    assert conic.tightness < 0.01


def test_humidity_follows_from_temperature_and_dew_point(real_data):
    (law,) = (found := discover(real_data / "series/weather.csv")).laws
    share = "(({0} - 32)/1.8)/(243.04 + ({0} - 32)/1.8)".format
    magnus = f"ln(humid) - 17.625*({share('dewp')} - {share('temp')})"
    assert_are(
        found.laws,
        [magnus],
        Request(real_data / "series/weather.csv").select(None, None, ()).series,
    )
    assert law.kind != "identity"


def test_long_format_is_named_with_its_option(real_data):
    with pytest.raises(InputError, match=r"long format.*long='variable,value'"):
        discover(real_data / "series-cases/long-format.csv")


def test_a_short_comment_is_no_header(real_data):
    found = discover(real_data / "series-cases/short-comment-header.txt", time="column_2")
    assert list(map(str, found.laws)) == ["4*column_3**2 + column_4**2"]
