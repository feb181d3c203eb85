"""Figures of stored results.

Each figure is a module with `draw(result) -> Figure` and a docstring that says what is drawn.
`caption(result) -> str` may add what this result shows. `NEEDS` names the variables by which its
results are recognised, `suits(result)` may narrow that, and `LEADS` marks a result's main figure.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
