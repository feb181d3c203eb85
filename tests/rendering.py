from importlib import import_module

from eigensweep.figures.style import house_style


def rendered(study):
    """The study's result, once each of its figures has been drawn and has labelled axes."""
    result = study.run()
    for module in study.figures().values():
        with house_style():
            figure = import_module(module).draw(result)
            figure.draw_without_rendering()
        assert any(axes.get_xlabel() for axes in figure.axes)
        assert any(axes.get_ylabel() for axes in figure.axes)
    return result
