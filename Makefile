PYTHON ?= python3
SUBMISSION ?= tests/sample
BIN := .venv/bin
READY := .venv/ready

.PHONY: grade test lint template audit bench clean-root windows

grade: $(READY)
	@$(BIN)/rlgrade grade "$(SUBMISSION)"

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile -rfEs

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy graders/rlgrade graders/policy_gradients benchmarks/*.py
	$(BIN)/mypy reference/*.py
	MYPYPATH=student_template $(BIN)/mypy student_template --exclude test_assignment

template: $(READY)
	$(BIN)/python -m rlgrade.build.template
	$(BIN)/python tests/make_sample.py

audit: $(READY)
	$(BIN)/rlgrade audit $(AUDIT)

bench: $(READY)
	$(BIN)/python benchmarks/bench.py $(BENCH)

clean-root: $(READY)
	$(BIN)/python tests/clean_root.py $(ARGS)

windows: $(READY)
	$(BIN)/python tests/windows.py $(ARGS)

# On Linux, PyPI's torch brings gigabytes of CUDA. The README says how to get the CPU build.
$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(BIN)/pip install --quiet -c constraints.txt --index-url "$(TORCH_INDEX)" torch)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
