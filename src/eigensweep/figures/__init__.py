"""One module per figure: `draw(result)` gives a Figure, and the docstring is its caption."""
