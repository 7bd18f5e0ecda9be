# `make run` and `make test` each work in a fresh clone. They build .venv first if it is missing or out of date.
BIN := .venv/bin
JOBS ?= 2
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
PYTHON ?= python3
READY := .venv/.ready
PIP := $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: run test test-all lint lab study study-static study-context best mini refresh bench

run: $(READY)
	$(BIN)/wordplus run --jobs $(JOBS)

lab: $(READY)
	$(BIN)/python -m jupyterlab notebooks

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/python -m pytest -m "not slow"
	WORDPLUS_QUIET=1 $(BIN)/python -m pytest --nbval --nbval-current-env notebooks

test-all: test .venv-flair/.ready
	$(BIN)/python -m pytest -m slow
	.venv-flair/bin/python -m pytest tests/extras

study: study-static study-context
	$(MAKE) refresh

# ONLY=replicate runs and publishes one stage.
study-static study-context: $(READY)
	$(BIN)/wordplus run $@ --jobs $(JOBS) $(if $(ONLY),--only $(ONLY))
	$(BIN)/wordplus publish runs/$@

refresh: $(READY)
	$(BIN)/wordplus refresh --jobs $(JOBS)

best: $(READY)
	rm -rf runs/develop-best
	$(BIN)/wordplus run develop-best
	$(BIN)/wordplus publish runs/develop-best
	rm -rf data/best && cp -r runs/develop-best/jobs/*/exports/best data/best

mini: $(READY)
	$(BIN)/python -c "import wordplus as wp; wp.train('wikipedia', dim=100, window=8, sample=3e-5, \
	learning_rate=0.075).head(28_000).save('data/wikipedia-mini', half=True)"

bench: $(READY)
	$(BIN)/python tests/benchmarks/run.py $(PARTS)

# torch goes in first and alone, or a dependency's open range could bring in another build.
$(READY): environment.yml pyproject.toml requirements.lock
	test -x $(BIN)/python || $(if $(CONDA),$(CONDA) env create --yes --quiet --prefix ./.venv --file environment.yml,$(PYTHON) -m venv .venv)
	$(PIP) torch==2.13.0
	$(PIP) --editable ".[dev]"
	touch $@

.venv-flair/.ready: $(READY)
	$(BIN)/python -m venv .venv-flair
	.venv-flair/bin/python -m pip install --quiet torch==2.13.0
	.venv-flair/bin/python -m pip install --quiet --editable ".[flair]" pytest
	touch $@
