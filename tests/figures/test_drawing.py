import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from matplotlib.text import Text

from eigensweep import InputError, figures
from eigensweep.bundle import ROOT
from eigensweep.figures import fonts
from eigensweep.figures.rendering import render
from eigensweep.figures.settings import FigureSettings
from eigensweep.figures.style import literal, panels

STORED = Path(__file__).parents[1] / "io" / "format_1"
GRID = STORED / "stability.nc"
FORMATS = ["pdf", "png", "svg", "eps"]


def texts(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


@pytest.mark.parametrize("path", sorted(STORED.glob("*.nc")), ids=lambda path: path.stem)
def test_released_files_draw_at_the_width_and_in_the_font_asked_for(path):
    figure = figures.draw(path, width=3.4, font="serif")
    assert figure.get_figwidth() == 3.4
    assert {text.get_fontfamily()[0] for text in texts(figure)} == {"DejaVu Serif"}
    assert min(text.get_fontsize() for text in texts(figure)) >= 7


def test_files_depend_neither_on_the_process_nor_on_the_other_formats(tmp_path):
    script = (
        "import sys; from eigensweep import figures; figure = figures.draw(sys.argv[1])\n"
        "for kind in sys.argv[2:]: figures.save(figure, f'other.{kind}')"
    )
    subprocess.run([sys.executable, "-c", script, GRID, *FORMATS[::-1]], cwd=tmp_path, check=True)
    figure = figures.draw(GRID)
    for kind in FORMATS:
        figures.save(figure, tmp_path / f"own.{kind}")
        assert (tmp_path / f"own.{kind}").read_bytes() == (tmp_path / f"other.{kind}").read_bytes()


def test_without_titles_panels_are_lettered_and_the_caption_has_the_titles():
    figure = figures.draw(GRID, "steps", titles=False)
    assert [axes.get_title() for axes in figure.axes] == ["", "", ""]
    assert [axes.get_title("left") for axes in figure.axes] == ["(a)", "(b)", ""]
    assert "(b) power step, ε = 1." in figures.caption(GRID, "steps", titles=False)


def test_fonts_are_embedded_as_true_type_only_if_they_are(monkeypatch, tmp_path):
    figure = figures.draw(GRID)
    figures.save(figure, tmp_path / "a.pdf")
    monkeypatch.setattr(fonts, "_file", lambda family: "NotoSansCJK.ttc")
    figures.save(figure, tmp_path / "b.pdf")
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
    assert b"/Type3" in (tmp_path / "b.pdf").read_bytes()


def test_a_result_of_an_unknown_kind_draws_its_variables():
    result = xr.Dataset(
        {"y": (("rate", "t", "$z"), np.arange(24.0).reshape(2, 4, 3), {"units": "m"}), "k": 3},
        {"t": [3, 2, 1, 0], "$z": ["a", "b", "c"]},
    )
    (axes,) = figures.draw(result).axes
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_title()) == ("t", "y (m)", "rate = 0")
    assert axes.lines[1].get_ydata().tolist() == [10, 7, 4, 1]
    assert figures.draw(result[["k"]]).axes[0].lines[0].get_ydata().tolist() == [3]


def draw(result):
    figure, (axes,) = panels()
    axes.bar([literal(result.text)], [1])
    axes.set(xlabel=literal(result.text), title=rf"$\mu$ and {literal(result.text)}")
    return figure


@pytest.mark.parametrize("font", ["sans-serif", "serif", "monospace"])
@pytest.mark.parametrize("name", ["温度", "온도", "तापमान", "حرارة", "חום", "ความร้อน", "Жар $1 $2"])
def test_names_in_any_script_draw(name, font, monkeypatch):
    monkeypatch.setattr("eigensweep.figures.rfmr_trajectories.draw", draw)
    result = xr.Dataset(attrs={"text": name})
    with warnings.catch_warnings(action="error"):
        figure, _ = render(
            "eigensweep.figures.rfmr_trajectories", result, FigureSettings(font=font)
        )
        figure.draw_without_rendering()
    if all(map(fonts._family_with, name)):
        assert figure.axes[0].get_xlabel() == literal(name)
    else:
        assert figure.axes[0].get_xlabel().isascii()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "region"}, "did you mean regions"),
        ({"width": 86}, "width: 86.0 is outside .* inches"),
        ({"font": "sherif"}, "font: 'sherif' is not installed: did you mean serif"),
        ({"result": xr.Dataset()}, "holds no numbers"),
        ({"result": 3}, "result: is of type int"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        figures.draw(**{"result": GRID} | arguments)


def test_the_example_in_the_manual_writes_its_file(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], {})
    assert 'width="244.8pt"' in (tmp_path / "regions.svg").read_text(encoding="utf-8")
