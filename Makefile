# Every target sets up what it needs in .venv. ARGS is passed on: make serve ARGS="--port 9000".
PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve test lint format wheel

serve: .venv/service-installed
	$(BIN)/asktell serve $(ARGS)

test: .venv/dev-installed
	$(BIN)/pytest --numprocesses auto $(ARGS)

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev-installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

wheel: .venv/dev-installed
	$(BIN)/python -m build --outdir dist

.venv/created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("asktell needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	touch $@

.venv/service-installed: pyproject.toml | .venv/created
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/dev-installed: pyproject.toml | .venv/created
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@ .venv/service-installed
