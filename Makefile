PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/pixrex

test: .venv/installed-test
	$(BIN)/pytest -q -n 2

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DATA is a folder with the public data sets that docs/benchmarks.md lists; ONLY names benchmarks.
benchmark: .venv/installed-benchmark
	$(BIN)/python -m tests.benchmarks $(DATA) $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
