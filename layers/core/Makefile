# `sam build` runs this from the project's root. It needs no Docker, and no Python of the runtime's version.
PYTHON ?= python3
RUNTIME_VERSION ?= 3.12
RUNTIME_PYTHON ?= python$(RUNTIME_VERSION)
REQUIREMENTS ?= layers/core/requirements.txt
TARGET = $(ARTIFACTS_DIR)/python
# Every manylinux that Amazon Linux 2023 can load.
PLATFORMS = manylinux2014 $(addprefix manylinux_2_,17 24 26 27 28 31 34)
# Pins were chosen for the runtime's Python, and pip would hold them against its own.
PINNED = $(if $(filter %.txt,$(REQUIREMENTS)),--no-deps --ignore-requires-python)

.PHONY: build-CoreLayer
build-CoreLayer:
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-compile --no-warn-conflicts \
		--only-binary :all: --python-version $(RUNTIME_VERSION) $(PLATFORMS:%=--platform %_x86_64) \
		$(PINNED) --requirement $(REQUIREMENTS) --target "$(TARGET)"
	cp -R layers/core/facetscore "$(TARGET)/"
	cp -R facets "$(TARGET)/facetscore/"
	find "$(TARGET)" -name __pycache__ -prune -exec rm -r {} +
	$(RUNTIME_PYTHON) -m compileall -qq --invalidation-mode unchecked-hash "$(TARGET)" \
		|| echo "No Python $(RUNTIME_VERSION) to compile the layer with; it works, but starts more slowly."
