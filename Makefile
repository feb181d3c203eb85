# Bootstraps the environment and hands over to Snakemake or pytest.
PYTHON ?= python3
UV := .tools/bin/uv
READY := .venv/.ready
NEURAL := .venv/.neural

.PHONY: results report environment neural test lint docs benchmarks clean

results: $(READY)
	.venv/bin/eigensweep run

report: $(READY)
	.venv/bin/eigensweep report

environment: $(READY)

neural: $(NEURAL)

test: $(NEURAL)
	.venv/bin/pytest -n auto --maxprocesses 4 --dist worksteal

lint: $(NEURAL)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/snakefmt --check Snakefile workflow

docs: $(READY)
	$(UV) sync --frozen --inexact --group docs --python .venv/bin/python
	.venv/bin/sphinx-build --fail-on-warning --fresh-env --quiet docs site

benchmarks: $(READY)
	.venv/bin/python -m benchmarks

clean:
	rm -rf .snakemake
	find results -mindepth 1 -maxdepth 1 ! -name README.md -exec rm -rf {} +

# --target needs neither the venv module nor the right to install system-wide.
$(UV):
	$(PYTHON) -m pip install --quiet --upgrade --target .tools "uv>=0.9"

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact --compile-bytecode \
		--python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
	.venv/bin/python -m compileall -q src # which uv leaves out of an editable install
	touch $@

$(NEURAL): $(READY)
	$(UV) sync --frozen --inexact --compile-bytecode --extra neural --python .venv/bin/python
	touch $@
