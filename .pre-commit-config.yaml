# The checks of CI, with the project's own locked tools.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy, snakefmt and the import rules
        entry: make lint
        language: system
        pass_filenames: false
      - id: test
        name: the tests and the manual
        entry: make test docs
        language: system
        pass_filenames: false
        stages: [pre-push]
default_install_hook_types: [pre-commit, pre-push]
default_stages: [pre-commit]
