PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
CORE := .venv/installed-core
READY := .venv/installed

.PHONY: run test lint bench

run: $(CORE)
	$(BIN)/python -m framework +env=maze +learner=dqn_ensemble $(ARGS)

# Each process starts on its own stretch of the tests, so that two seldom compile the same code at once.
test: $(READY)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(CORE): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

$(READY): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $(CORE) $@
