PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint assess retrieval bench

demo: $(VENV)/.product
	@sh docs/examples/demo.sh

test: $(VENV)/.tools
	"$(BIN)/pytest"

lint: $(VENV)/.tools
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" --strict src
	"$(BIN)/lint-imports"

assess: $(VENV)/.product
	"$(BIN)/scopestore" assess --fail-on-regression

retrieval: $(VENV)/.product
	@sh docs/examples/retrieval/run.sh

bench: $(VENV)/.tools
	"$(BIN)/python" -m benchmarks.verdicts
	"$(BIN)/python" -m benchmarks.crashes
	"$(BIN)/python" -m benchmarks.large_runs
	"$(BIN)/python" -m benchmarks.gates
	"$(BIN)/python" -m benchmarks.large_logs
	"$(BIN)/python" -m benchmarks.retrieval
	"$(BIN)/python" -m benchmarks.review_page
	"$(BIN)/python" -m benchmarks.hierarchies
	"$(BIN)/python" -m benchmarks.large_trees

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install --quiet --editable .
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	"$(BIN)/python" -m pip install --quiet --editable ".[dev]"
	@touch $@
