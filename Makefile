PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := -m pip install --quiet --disable-pip-version-check
# Where Python may not write bytecode, as in many containers, every command would compile its imports again.
UV_INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock
TORCH := $(shell grep -o '^torch==[0-9.]*' requirements.lock)
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

export ORT_DISABLE_TELEMETRY := 1
export HF_HUB_DISABLE_TELEMETRY := 1
export SAM_CLI_TELEMETRY := 0

.PHONY: demo test lint install install-base lock check-catalogue eval eval-offline examples

demo: install ## Score an example with the real model
	$(BIN)/facetscore score examples/support-chat.json

test: install ## Run the tests
	$(BIN)/pytest -q

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-catalogue: install-base
	$(BIN)/facetscore facets check
	$(BIN)/facetscore eval routing --check

# Both tiers hold the golden set's test half to the same floors.
GOLDEN := $(BIN)/facetscore eval agreement --part test $(addprefix --min ,$(shell cat tests/evaluation/floors.txt))
READINGS := tests/evaluation/golden-readings.jsonl

eval: install ## The live tier, on whichever judge is set. RECORD=1 keeps its readings for the offline tier
	$(GOLDEN) --out build/eval
	$(if $(RECORD),cp build/eval/items.jsonl $(READINGS))

eval-offline: install-base ## The offline tier: recorded readings through the shipped calibration
	FACETSCORE_HOME=build/home $(GOLDEN) --replay $(READINGS)

examples: install ## Score examples/ on whichever judge is set. Everything goes to build/examples and its zip
	$(BIN)/python -m examples.score build/examples
	cp build/examples/report.html build/examples/summary.md examples/

install: $(VENV)/.local
install-base: $(VENV)/.base

$(VENV)/.base: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(PIP) --constraint requirements.lock uv
	$(UV_INSTALL) --editable '.[dev]'
	touch $@

# PyPI's Linux torch brings gigabytes of CUDA, so without a GPU try the CPU build first.
define install-torch
[ "$$(uname)" != Linux ] || nvidia-smi >/dev/null 2>&1 \
	|| $(1) $(PIP) --no-deps --retries 0 --timeout 10 --index-url $(TORCH_CPU_INDEX) $(TORCH) 2>/dev/null \
	|| echo "The CPU build of torch is out of reach; using the default one."
$(1) $(PIP) --constraint requirements.lock $(TORCH)
endef

$(VENV)/.local: $(VENV)/.base
	$(call install-torch,$(BIN)/python)
	$(UV_INSTALL) transformers
	touch $@

lock: install-base ## Pin the dependencies again after editing pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml

-include infra/*.mk
