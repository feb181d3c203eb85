"""One module per Markdown table, each with `write(result) -> str`."""
