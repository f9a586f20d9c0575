PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lowest

demo: .venv/.installed
	$(BIN)/python scripts/train.py data/sample_reviews.csv --out results/demo --by meal --by date

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

lowest: .venv/.installed-dev
	.ci/lowest $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed
