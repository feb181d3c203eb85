import io
import json
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from eigensweep import Discovery, InputError, discover, save_result
from eigensweep.discovery.expressions.formulas import parse
from eigensweep.discovery.expressions.typesetting import typeset
from eigensweep.figures.discovery_laws import draw
from eigensweep.tables.discovery import write

ODD = r"<b>$\x_1`%"


@pytest.fixture(scope="module")
def oddly_named(spring):
    faulty = spring.rename(columns={"x": ODD}, index=lambda row: f"r{row}")
    faulty.loc["r9", "v"] = 50
    return discover(faulty)


@pytest.fixture(scope="module")
def nothing():
    return discover(np.random.default_rng(0).standard_normal((30, 2)))


@pytest.mark.parametrize("name", ["oddly_named", "nothing"])
def test_a_saved_result_loads_whole_and_can_be_drawn(name, request, tmp_path):
    found = request.getfixturevalue(name)
    found.save(tmp_path / "laws.nc")
    loaded = Discovery.load(tmp_path / "laws.nc")
    assert loaded.to_json() == found.to_json()
    assert loaded.to_dataset().identical(found.to_dataset())
    assert [law.expression for law in loaded.laws] == [law.expression for law in found.laws]
    figure = loaded.plot()
    figure.savefig(io.BytesIO(), dpi=30)
    assert len(figure.axes) == (3 if found.laws else len(found.columns))


def test_a_result_that_was_stored_without_a_preview_is_drawn(nothing):
    assert draw(nothing.to_dataset().drop_vars("preview")).get_suptitle().startswith("Nothing")


def test_a_printed_law_parses_to_itself(oddly_named):
    (law,) = oddly_named.laws
    printed = oddly_named.to_dict()["laws"][0]["expression"]
    assert parse(str(law), oddly_named.columns, "").free_symbols == law.expression.free_symbols
    assert parse(printed, oddly_named.columns, "").free_symbols == law.expression.free_symbols


def test_a_column_that_is_named_like_a_term_stays_apart_from_it():
    x = np.random.default_rng(0).uniform(1, 9, 40)
    (law,) = discover({"x": x, "log(x)": np.log(x)}).laws
    assert set(law.coefficients) == {"log(x)", "`log(x)`"}


def test_names_stay_text_in_every_format(oddly_named):
    assert "<b>" not in oddly_named._repr_html_()
    assert "<b>" not in write(oddly_named.to_dataset()).replace(r"\<", "")
    assert r"\$\textbackslash{}x\_1`\%" in oddly_named.to_latex()
    (law,) = json.loads(oddly_named.to_json())["laws"]
    assert set(law["coefficients"]) == {f"{ODD}**2", "v**2"}
    assert law["broken_rows"] == ["r9"]


def test_a_stand_in_says_so_wherever_it_is_shown(energy, tmp_path):
    found = replace(energy, laws=(replace(energy.laws[0], empirical=True, reason="Because."),))
    shown = repr(found), found._repr_html_(), found.to_latex(), repr(found.laws[0])
    assert all("empirical" in text for text in (*shown, write(found.to_dataset())))
    found.save(tmp_path / "laws.nc")
    (law,) = json.loads(Discovery.load(tmp_path / "laws.nc").to_json())["laws"]
    assert (law["empirical"], law["reason"]) == (True, "Because.")


def test_a_law_can_be_called_on_one_row(energy):
    (law,) = energy.laws
    assert law({"x": 1.0, "v": 0.0}) == pytest.approx([law.coefficients["x**2"]])


def test_another_kind_of_result_is_refused(tmp_path):
    save_result(xr.Dataset({"a": 1}), tmp_path / "other.nc")
    with pytest.raises(InputError, match="holds no discovery"):
        Discovery.load(tmp_path / "other.nc")


def test_names_of_several_letters_do_not_run_together_when_typeset():
    assert typeset(parse("vx*y", ["vx", "y"], "term")) == r"\mathrm{vx}\,y"
