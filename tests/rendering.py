from eigensweep import figures
from eigensweep.figures.rendering import render
from eigensweep.figures.settings import FigureSettings


def rendered(study, result=None):
    """The study's result, once each figure has been drawn in a column, with nothing cut off."""
    result = study.run() if result is None else result
    assert set(study.figures()) <= set(figures.names(result))
    for module in study.figures().values():
        figure, caption = render(module, result, FigureSettings(width=3.4))
        figure.draw_without_rendering()
        assert caption
        assert any(axes.get_xlabel() for axes in figure.axes)
        assert any(axes.get_ylabel() for axes in figure.axes)
        drawn = figure.get_tightbbox()
        assert -0.05 < drawn.x0 < drawn.x1 < 3.45, module
        assert -0.05 < drawn.y0 < drawn.y1 < figure.get_figheight() + 0.05, module
    return result
