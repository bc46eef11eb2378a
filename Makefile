PYTHON ?= python3
export UV ?= uv
BIN := .venv/bin
PEERS := .scratch/peers
ON_MACOS := tests/sessions tests/hooks tests/clients/test_gemini.py tests/clients/test_opencode.py \
	tests/fleet/test_jump.py tests/tui/test_dashboard.py tests/tui/test_fleet.py

.PHONY: run demo test macos windows versions lint e2e bench fuzz snapshots screenshots lock

run: .venv/.run
	@$(BIN)/cockpit

demo: .venv/.run
	@$(BIN)/cockpit --demo

test: .venv/.dev
	$(BIN)/pytest -q -n auto --dist worksteal

macos: .venv/.dev
	PYTHONPATH=$(CURDIR)/tests/macos/stand_in $(BIN)/pytest -q -n auto --dist worksteal $(ON_MACOS)

windows: .venv/.dev
	$(BIN)/python -m tests.windows.wine
	$(BIN)/pytest -q tests/windows $(ARGS)

versions: .venv/.dev
	$(BIN)/python -m tests.versions $(or $(ARGS),-n auto --dist worksteal)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

e2e: .venv/.dev
	$(BIN)/python -m tests.e2e $(ARGS)

bench: .venv/.dev $(PEERS)
	$(BIN)/python -m tests.bench --peers $(PEERS) --scale 1 10 $(if $(LOCOMO),--locomo $(LOCOMO)) \
		$(if $(TRANSCRIPTS),--transcripts $(TRANSCRIPTS))

fuzz: .venv/.dev
	$(BIN)/pytest -q -n auto -m hypothesis --hypothesis-profile long

snapshots: .venv/.dev
	$(BIN)/pytest -q tests/tui/test_look.py --snapshot-update

screenshots: .venv/.dev
	$(BIN)/python -m tests.screenshots

lock:
	$(UV) pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make lock' --output-file requirements.lock $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	$(BIN)/pip check
	@touch $@ .venv/.run

$(PEERS):
	npm install --prefix $@ --ignore-scripts ccusage@20.0.24 ccstatusline@2.2.30
