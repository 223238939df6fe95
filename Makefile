PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: run test lint bench oracles compiled

run: $(VENV)/installed
	$(BIN)/lanewise fuzz --examples 300

test: $(VENV)/installed-dev compiled
	$(BIN)/pytest -n auto --maxprocesses 4 -rs

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: compiled
	$(BIN)/python benchmarks/speed.py $(BENCH)

oracles: $(VENV)/installed-dev
	cd tests && $(BIN)/python -m oracles

# As pip does for a wheel. Where Python may not write bytecode, every start would compile anew.
compiled: $(VENV)/installed
	$(BIN)/python -m compileall -q verify strategies reports

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
