PYTHON ?= python3
ARCHIVE ?= ../shared/data/news-en/bench.jsonl.gz
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test lint bench install

demo: $(READY)
	rm -rf out/demo
	$(BIN)/python run_job.py extract examples/*.jsonl --output out/demo
	$(BIN)/python run_job.py report out/demo --output out/demo.html
	$(BIN)/python run_job.py query out/demo "SELECT speaker, cue, content, kind, confidence FROM quotes \
		QUALIFY row_number() OVER (PARTITION BY language ORDER BY external_id, content_spans[1].start) <= 6 \
		ORDER BY external_id, content_spans[1].start"

test: $(READY)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY)
	$(BIN)/python -m benchmarks.speed $(ARCHIVE)

install: $(READY)

$(READY): pyproject.toml requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
