PYTHON ?= python3
ARCHIVE ?= ../shared/data/news-en/bench.jsonl.gz
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
READY := .venv/.installed
READY_TO_TEST := .venv/.installed-dev

.PHONY: demo test lint bench install lock

demo: $(READY)
	rm -rf out/demo
	$(BIN)/python run_job.py extract examples/*.jsonl --output out/demo
	$(BIN)/python run_job.py report out/demo --output out/demo.html
	$(BIN)/python run_job.py query out/demo "SELECT speaker, cue, content, kind, confidence FROM quotes \
		QUALIFY row_number() OVER (PARTITION BY language ORDER BY external_id, content_spans[1].start) <= 6 \
		ORDER BY external_id, content_spans[1].start"

# The tests start many processes, each of which would otherwise compile the source again.
test: $(READY_TO_TEST)
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(READY_TO_TEST)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(ARCHIVE)

install: $(READY)

# Pins stay as they are: delete a line of constraints.txt to let that package move. The CUDA libraries are left out,
# because they differ by platform and torch pins them itself.
lock:
	rm -rf out/lock
	$(PYTHON) -m venv out/lock
	out/lock/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	{ head -n 1 constraints.txt; out/lock/bin/python -m pip freeze --all --exclude-editable --exclude pip \
		| sed -E -e '/^(nvidia-|cuda-|triton)/d' -e 's/\+[a-z0-9.]+$$//'; } > out/constraints.txt
	mv out/constraints.txt constraints.txt

$(READY): pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

$(READY_TO_TEST): pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $(READY) $@
