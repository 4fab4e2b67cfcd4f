PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
CHAPTERS ?= notebooks/*.ipynb

.PHONY: lab test lint notebooks outputs benchmark

lab: $(READY)  ## open chapter 1 in JupyterLab
	$(BIN)/rnn-tutorial lab notebooks

test: $(READY)
	$(BIN)/python -m pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: $(READY)  ## run every chapter with no screen, leaving the stored ones as they are
	$(BIN)/python .ci/notebooks.py $(CHAPTERS)

outputs: $(READY)  ## run the chapters and store their outputs
	$(BIN)/python .ci/notebooks.py --store $(CHAPTERS)

benchmark: $(READY)
	$(BIN)/python -m pip install -r benchmarks/requirements.txt
	$(BIN)/python benchmarks/speed.py

$(READY): pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -r requirements.txt
	touch $@
