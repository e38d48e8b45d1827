PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable

.PHONY: demo test lint docs wheel

demo: .venv/installed
	$(BIN)/kgbuild ingest examples/docs
	$(BIN)/kgbuild query 'MATCH (:Entity {name: "Barack Obama"})-[r]->(b:Entity) RETURN type(r) AS relation, b.name AS object ORDER BY r.support DESC, r.confidence DESC LIMIT 12'
	$(BIN)/kgbuild complete --entity "Barack Obama" --top 5

test: lint
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	scripts/typecheck

docs: .venv/installed
	$(BIN)/python scripts/cli_reference.py > docs/cli.md

wheel: $(BIN)/uv
	scripts/check-install

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
