PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/.product
	$(BIN)/foldwise demo

test: .venv/.tools
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools
	$(BIN)/python -m benchmarks

.venv/.product: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c requirements-dev.txt -e .
	touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@
