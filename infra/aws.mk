# The AWS side. Only `deploy` needs an account or Docker.

.PHONY: stack compare faults faults-short artifacts ingest-memory validate deploy lambda-locks

SAM := .tools/sam/bin/sam
CHECKOV := .tools/checkov/bin/checkov
TEMPLATES := template.yaml infra/gpu.yaml
LAMBDA_PYTHON := 3.12
export SAM_CLI_TELEMETRY := 0
export ORT_DISABLE_TELEMETRY := 1

# Tools whose pins would fight with ours get environments of their own.
$(SAM): | install-base
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .tools/sam
	$(BIN)/uv pip install --quiet --python .tools/sam/bin/python 'aws-sam-cli>=1.170,<2' pip

$(CHECKOV): | install-base
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .tools/checkov
	$(BIN)/uv pip install --quiet --python .tools/checkov/bin/python 'checkov>=3.2,<4'

stack: install-base ## Run the stack on a local emulator. PARAMETERS="JobsPerMessage=1" sets the template's
	$(BIN)/python -m infra.local $(foreach parameter,$(PARAMETERS),'$(parameter)') \
		$(if $(PORT),--port $(PORT)) $(if $(IDLE),--idle)

compare: ## Compare a running `make stack` with the CLI, on FILE or a sample
	. build/stack.env && $(BIN)/python -m infra.checks.compare $(FILE)

faults: install-base ## Put 1,000 conversations through the emulated stack while everything misbehaves
	$(BIN)/python -m infra.checks.faults --conversations 1000 $(if $(SEED),--seed $(SEED))

faults-short: install-base
	$(BIN)/python -m infra.checks.faults --conversations 40 $(if $(SEED),--seed $(SEED))

artifacts: install-base ## Build each function, check its size and imports, and run it under Lambda's client
	$(BIN)/python -m infra.checks.artifacts

ingest-memory: install-base ## Measure the ingest function on a 200 MB file, and on files past the limits
	$(BIN)/python -m infra.checks.ingest_memory

validate: install-base $(SAM) $(CHECKOV) ## Lint the templates
	$(SAM) validate --lint --region us-east-1
	$(BIN)/cfn-lint $(TEMPLATES)
	$(CHECKOV) --quiet --compact --skip-download --framework cloudformation --file $(TEMPLATES)

deploy: install-base $(SAM) ## Deploy to AWS, with a GPU judge unless PARAMETERS has a JudgeUrl
	PATH="$(abspath $(dir $(SAM))):$$PATH" $(BIN)/python -m infra.deploy $(if $(STACK),--stack $(STACK)) \
		$(foreach parameter,$(PARAMETERS),'$(parameter)')

lambda-locks: install-base
	for list in layers/core/requirements infra/image/requirements; do \
		$(BIN)/uv pip compile --quiet --no-header --no-annotate --python-version $(LAMBDA_PYTHON) \
			--python-platform x86_64-manylinux_2_34 $$list.in --output-file $$list.txt || exit; \
	done
