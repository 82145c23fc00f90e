# `sam build` runs this from the project's root. It needs no Docker, and no Python of the runtime's version.
PYTHON ?= python3
PYTHON_VERSION ?= 3.12
TARGET = $(ARTIFACTS_DIR)/python

.PHONY: build-CoreLayer
build-CoreLayer:
	$(PYTHON) -m pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
		--python-version $(PYTHON_VERSION) --platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64 \
		--requirement layers/core/requirements.txt --target "$(TARGET)"
	cp -R layers/core/facetscore "$(TARGET)/"
	cp -R facets "$(TARGET)/facetscore/"
