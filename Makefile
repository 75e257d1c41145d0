PYTHON ?= $(shell for python in python3 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt

.PHONY: install demo base test lint pytest test-detectron2 test-installs bench constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@test -n "$(PYTHON)" || { echo "docgraph needs Python 3.11 or 3.12: DGL has no build for" \
		"later ones. Install one, or name it: make PYTHON=/path/to/python3.12"; exit 2; }
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/docgraph sample invoices data/invoices
	$(BIN)/docgraph predict builtin:invoices data/invoices/unseen/invoice.pdf
	$(BIN)/docgraph sample contracts data/contracts
	run=runs/demo-$$(date +%Y%m%d-%H%M%S) \
		&& $(BIN)/docgraph fit --config kie_contract.yaml --run_dir $$run \
		&& $(BIN)/docgraph predict $$run/model data/contracts/unseen/contract.pdf

# Overwrites docgraph/builtin. runs/base keeps what is done: remove it to train anew.
base: install
	OMP_NUM_THREADS=1 $(BIN)/python -m docgraph.training.base $(if $(CALIBRATE),--calibrate "$(CALIBRATE)")

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Side by side, since each leaves a core idle at times.
test: .venv/installed-dev
	$(MAKE) --jobs 2 lint pytest

# With no bytecode kept, every process that a test starts would compile torch again.
pytest: .venv/installed-dev
	scripts/install-test-programs.sh
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-detectron2:
	scripts/test-detectron2.sh

test-installs: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/check-installs.sh $(PYTHONS)

bench: .venv/installed-dev
	PATH="$(CURDIR)/$(BIN):$$PATH" python benchmarks/speed.py $(if $(SROIE),--sroie "$(SROIE)") \
		$(if $(PAGES),--pages "$(PAGES)") $(if $(PDFS),--pdfs "$(PDFS)") \
		$(if $(EXTRACTOR),--extractor "$(EXTRACTOR)") $(if $(CLASSIFIER),--classifier "$(CLASSIFIER)") \
		$(if $(INVOICES),--invoices "$(INVOICES)") $(if $(ROWS),--rows "$(ROWS)") \
		$(if $(ONLY),--only $(ONLY)) $(if $(QUICK),--quick)

# Pins the newest versions that pyproject.toml allows. torch chooses its own CUDA libraries.
constraints:
	$(PYTHON) -m venv --clear .venv-constraints
	.venv-constraints/bin/pip install --quiet '.[dev]'
	.venv-constraints/bin/pip list --format freeze --exclude docgraph --exclude pip \
		| grep -Eiv '^(nvidia|cuda|triton)' > constraints.txt
