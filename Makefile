PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-oldest lint benchmark

run: .venv/installed
	$(BIN)/pixrex

test: .venv/installed-test
	$(BIN)/pytest -q -n 2

# The tests on the oldest version of each dependency that pyproject.toml allows.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest -q -n 2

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

.venv-oldest/installed: pyproject.toml
	$(PYTHON) -m venv .venv-oldest
	sed -n '/^dependencies/,/^cluster/p' $< | grep -o '"[^"]*>=[^"]*"' \
		| tr -d '"' | sed 's/>=/==/' > .venv-oldest/bounds.txt
	.venv-oldest/bin/pip install --quiet --requirement .venv-oldest/bounds.txt --editable ".[test]"
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
