# Each target sets up what it needs. Python 3.11 or later and make are enough.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint format

demo: $(INSTALLED)
	$(BIN)/whyso demo

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile

.PHONY: up up-small
up:
	deploy/make-secrets
	docker compose --profile cli build
	docker compose up --detach --wait

up-small:
	deploy/make-secrets
	docker compose --file docker-compose.small.yml up --build --detach --wait

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@
