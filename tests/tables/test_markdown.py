from html import escape as html

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from eigensweep.tables.markdown import markdown_table


@given(st.text("ab_*`[]()<>|\\&;#!~$", min_size=1))
def test_text_renders_as_it_is_written(text):
    rendered = MarkdownIt().enable(["table", "strikethrough"]).render(markdown_table("x", [[text]]))
    assert f"<td>{html(text)}</td>" in rendered


def test_numbers_and_gaps():
    table = markdown_table("abcd", [[1 / 3, 123456, None, float("nan")]], digits=2)
    assert table.splitlines()[-1] == "| 0.33 | 123456 | – | – |"
