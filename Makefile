PYTHON ?= python3
VENV := .venv
PY := $(VENV)/bin/python
# The install is a tree of links to the source, so it is renewed when a file comes or goes.
SOURCE_FOLDERS := $(shell find api model floorplan hdl sim flow -type d ! -name __pycache__)
# The tests start Python hundreds of times, and each start would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test quick docs lint format soak bench tools

run: $(VENV)/installed
	$(PY) -m codonmesh.flow run

test:
	@$(MAKE) --no-print-directory -j2 tools lint
	$(PY) -m pytest -q -n auto --dist worksteal

quick: $(VENV)/installed-dev
	$(PY) -m pytest -q -n auto --dist worksteal -m "not slow"

docs: $(VENV)/installed-dev
	$(PY) -m sphinx --quiet --fail-on-warning --fresh-env --conf-dir docs/site . out/docs
	@echo "The manual is in out/docs/index.html"

lint: $(VENV)/installed-dev
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(VENV)/bin/lint-imports

format: $(VENV)/installed-dev
	$(PY) -m ruff check --fix .
	$(PY) -m ruff format .

soak: $(VENV)/installed-dev tools
	$(PY) -m benchmarks.soak

bench: $(VENV)/installed-dev tools
	$(PY) -m benchmarks $(if $(DATA),--data "$(DATA)") $(ONLY)

tools:
	@bash .ci/install-tools

$(VENV)/bin/uv:
	$(PYTHON) -m venv $(VENV)
	$(PY) -m pip install --quiet uv

$(VENV)/installed $(VENV)/installed-dev: pyproject.toml $(SOURCE_FOLDERS) | $(VENV)/bin/uv
	$(VENV)/bin/uv pip install --quiet --compile-bytecode --python $(PY) \
		--reinstall-package codonmesh --editable '.$(if $(findstring -dev,$@),[dev])'
	touch $@
