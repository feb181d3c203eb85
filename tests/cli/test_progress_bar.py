import sys

import pytest

from eigensweep.cli.progress import progress_bar
from eigensweep.progress import track


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_shows_on_a_terminal_alone(capsys, monkeypatch, terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress_bar():
        print(sum(track(range(3), "Adding [up]")))
    out, err = capsys.readouterr()
    assert out == "3\n"
    assert ("Adding [up]" in err) == terminal
