PYTHON ?= python3
BIN := .venv/bin
OLDEST := $(shell sed -n 's/.*"scikit-learn>=\(.*\)".*/\1/p' pyproject.toml)

.PHONY: demo test test-oldest lint bench

demo: .venv/.product
	$(BIN)/foldwise demo

test: .venv/.tools
	$(BIN)/pytest -q -n auto --dist worksteal

test-oldest: .venv/.tools
	$(BIN)/pip install -q --no-deps --upgrade --target .venv/oldest scikit-learn==$(OLDEST)
	PYTHONPATH=$(CURDIR)/.venv/oldest $(BIN)/pytest -q -n auto --dist worksteal tests/model_selection

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools
	$(BIN)/pip install -q -c requirements-dev.txt -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

.venv/.product: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements-dev.txt -e .
	touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@
