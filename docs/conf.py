"""Settings of the manual's site, which `make docs` builds."""

from importlib.metadata import version as installed_version

project = "eigensweep"
author = "The eigensweep developers"
version = release = installed_version(project)

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"  # single backticks mean the same in docstrings as in Markdown
napoleon_google_docstring = False
napoleon_use_ivar = True
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give the types in words
