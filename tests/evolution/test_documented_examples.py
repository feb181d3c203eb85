import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["evolution.md", "learning.md"])
def test_the_examples_run_and_their_assertions_hold(page):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)
    assert len(examples) == 2
    exec("\n".join(examples), {})
