# Each target sets up what it needs. Python 3.11 or later and make are enough.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo test lint format

demo: kernels
	$(BIN)/whyso demo

test: kernels
	$(BIN)/pytest -n 3 --dist loadfile

# Numba checks no index unless it is told to. Two files are left out, which are slow and say little of kernels.
.PHONY: test-bounds
test-bounds: kernels-bounds
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n 2 --dist loadfile tests/shared/graph tests/services/explain tests/services/clicks \
	  --ignore tests/shared/graph/test_kernel_cache.py --ignore tests/services/clicks/test_cleanup.py

.PHONY: up up-small
up:
	deploy/make-secrets
	deploy/share-files
	docker compose --profile cli build
	docker compose up --detach --wait

up-small:
	deploy/make-secrets
	deploy/share-files
	docker compose --file docker-compose.small.yml up --build --detach --wait

# SEEDS=7 runs one seed of your own.
SEEDS ?= 1
.PHONY: chaos
chaos: kernels
	for seed in $(SEEDS); do \
	  export CHAOS_SEED=$$seed; \
	  CHAOS_EVENTS=200000 CHAOS_FAULTS=1000 $(BIN)/pytest -q -s tests/system/chaos -k OnKafka || exit 1; \
	  CHAOS_EVENTS=50000 CHAOS_FAULTS=100 $(BIN)/pytest -q -s tests/system/chaos -k OnOneMachine || exit 1; \
	done

# DATA=folder measures on real hotels and reviews. ONLY="answers clicks" runs some of the benchmarks.
# SIZE=0.05 makes a quick trial.
BENCH = $(BIN)/python -m tools.benchmarks $(if $(DATA),--data "$(DATA)") $(if $(SIZE),--size $(SIZE))
.PHONY: bench bench-sites
bench: kernels
	@$(BENCH) $(if $(ONLY),--only $(ONLY))

bench-sites: kernels
	@$(BENCH) --load

.PHONY: soak
soak: kernels
	$(BIN)/python -m tests.system.soak.run

# Tries the lowest version that pyproject.toml allows of each dependency. TESTS=tests runs every test.
TESTS ?= tests/cli/test_*.py tests/cli/eval tests/cli/importing/test_formats.py tests/deploy/test_one_container.py \
  tests/shared/stream/test_kafka.py tests/services/collector/test_routes.py tests/services/explain/test_languages.py \
  tests/services/reviews/miners/*/test_miner.py
LOWEST := .venv/lowest
.PHONY: test-lowest
test-lowest: $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet --resolution lowest-direct pyproject.toml > $(LOWEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/pins.txt --editable '.[dev]'
	$(LOWEST)/bin/python -m whyso_runtime.compiling
	$(LOWEST)/bin/pytest $(TESTS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Compiles what has changed, so that no test or measurement waits for it.
.PHONY: kernels kernels-bounds
kernels: $(INSTALLED)
	@$(BIN)/python -m whyso_runtime.compiling

kernels-bounds: $(INSTALLED)
	@NUMBA_BOUNDSCHECK=1 $(BIN)/python -m whyso_runtime.compiling

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

.PHONY: docs
docs: $(INSTALLED)
	$(BIN)/python -m tools.settings_page

.PHONY: screenshots
screenshots: $(INSTALLED)
	$(BIN)/python -m tools.screenshots

# These two need torch, which nothing else does.
WITH_TORCH := .venv/.with-torch
$(WITH_TORCH): $(INSTALLED)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[training]'
	touch $@

.PHONY: model bench-model
model: $(WITH_TORCH)
	$(BIN)/python -m tools.training.model "$(STAYS)" "$(MAMS)"

bench-model: $(WITH_TORCH)
	$(BIN)/python -m tools.benchmarks.encoder $(if $(REVIEWS),--reviews "$(REVIEWS)") $(if $(DOMAIN),--domain "$(DOMAIN)")
