PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint docs assess retrieval bench

demo: $(VENV)/.product
	@sh docs/examples/demo.sh

test: $(VENV)/.tools
	"$(BIN)/pytest"

lint: $(VENV)/.tools
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" --strict src
	"$(BIN)/lint-imports"

docs: $(VENV)/.product
	"$(BIN)/python" -m scripts.command_reference

assess: $(VENV)/.product
	"$(BIN)/scopestore" assess --fail-on-regression

retrieval: $(VENV)/.product
	@sh docs/examples/retrieval/run.sh

# Or some of them: make bench BENCHMARKS=peers
BENCHMARKS ?= peers growth nightly listing large_trees gates predictions recording large_logs retrieval review_page review_store crashes hierarchies verdicts history

export OTAVA_PYTHON := $(CURDIR)/$(VENV)/otava/bin/python

bench: $(VENV)/.peers
	@for name in $(BENCHMARKS); do "$(BIN)/python" -m benchmarks.$$name || exit; done

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	"$(BIN)/python" -m pip install --quiet --editable .
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	"$(BIN)/python" -m pip install --quiet --editable ".[dev]"
	@touch $@

$(VENV)/.peers: $(VENV)/.tools
	"$(BIN)/python" -m pip install --quiet --editable ".[peers]"
	$(PYTHON) -m venv $(VENV)/otava
	"$(OTAVA_PYTHON)" -m pip install --quiet apache-otava
	@touch $@
