# The package as its users get it, and the checks on the project's own files.

.PHONY: check-install docs lint-workflows

TORCH_WHEEL := .tools/$(subst ==,-,$(TORCH))
PIP_DOWNLOAD := $(BIN)/python -m pip download --quiet --disable-pip-version-check --no-deps

$(TORCH_WHEEL): | install-base
	$(PIP_DOWNLOAD) --dest $@.part --retries 0 --timeout 10 --index-url $(TORCH_CPU_INDEX) $(TORCH) 2>/dev/null \
		|| $(PIP_DOWNLOAD) --dest $@.part $(TORCH)
	mv $@.part $@

check-install: install-base $(TORCH_WHEEL) ## Install from a wheel and a git URL, with and without torch, and score
	$(BIN)/python -m infra.checks.install $(TORCH_WHEEL)/torch-*.whl

docs: install-base ## Write docs/cli.md from the commands' help
	$(BIN)/python -m infra.cli_reference

.tools/actionlint:
	$(CONDA) $(abspath $@) actionlint shellcheck

lint-workflows: .tools/actionlint
	$</bin/actionlint -shellcheck $</bin/shellcheck .github/workflows/*.yml
	$</bin/shellcheck .ci/run
