PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint snapshots

demo: .venv/installed
	$(BIN)/garnish demo

test: .venv/installed
	$(BIN)/pytest -q -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snapshots: .venv/installed
	$(BIN)/pytest -q tests/test_screens.py --snapshot-update

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
