PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo lab test test-grisp test-llama test-morph test-virtuoso reports lint exported edit

demo: .venv/.base  ## Answer a few questions on the demo graph
	$(BIN)/kgagents demo

lab: .venv/.lab  ## Open the tour in JupyterLab
	$(BIN)/jupyter lab nbs/tutorials/01_tour.ipynb

test: .venv/.dev  ## Run every notebook and the integration tests
	$(BIN)/pytest -q -n 2 -rs

test-grisp: .venv/.dev .venv/.grisp  ## Really train a small model, kill it, resume it and ask it
	$(BIN)/pytest -q -m grisp tests/test_grisp_training.py

test-llama: .venv/.llama  ## Call tools through a real llama-server, from PATH or LLAMA_SERVER
	$(BIN)/pytest -q -m llama tests/test_llama.py

test-virtuoso: .venv/.dev  ## Federate Oxigraph with a real Virtuoso, from PATH or VIRTUOSO
	$(BIN)/pytest -q -m virtuoso tests/test_federation.py

MORPH ?= .venv/morph
test-morph: .venv/.dev  ## Run our mappings under morph-kgc, which needs its own environment
	test -x $(MORPH)/bin/python || $(PYTHON) -m venv $(MORPH)
	$(MORPH)/bin/python -m pip install -q morph-kgc==2.10.0
	$(BIN)/python tools/mapping/compare.py triples --morph $(MORPH)/bin/python $(CASES)

reports: .venv/.dev  ## Render the example reports and their picture
	$(BIN)/python tools/demo_reports.py

lint: .venv/.dev  ## Style, types and the order of the parts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

exported: .venv/.dev  ## Fail unless the modules match the notebooks
	$(BIN)/python tools/nb.py check

edit: .venv/.dev  ## Edit a notebook as text and re-export it: make edit NB=nbs/core/01_errors.ipynb
	$(BIN)/python tools/nb.py edit $(NB)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: settings.ini | $(BIN)/python
	$(BIN)/python -m pip install -q -e . && touch $@

.venv/.%: settings.ini | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[$*]" && touch $@
