PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo complete-journey test lint bench

demo: .venv/with-analytics
	$(BIN)/warehouse demo demo

complete-journey: .venv/with-dev
	$(BIN)/python -m benchmarks.data examples/complete_journey/data
	$(BIN)/warehouse run --project examples/complete_journey

test: .venv/with-dev
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
