PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint stress live bench generated

demo: $(VENV)/.run
	@PATH="$(BIN):$$PATH" sh docs/demo.sh

test: $(VENV)/.test
	"$(BIN)/python" -m pytest -q -n auto --maxprocesses 8 $(ARGS)

lint: $(VENV)/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

# The fault and property tests, with many more rounds.
stress: $(VENV)/.test
	PENSIEVE_TEST_LONG=1 "$(BIN)/python" -m pytest -q -n auto --maxprocesses 8 tests/faults tests/bank tests/search tests/answer/ask tests/answer/routes tests/guards tests/facts/test_histories.py

# The openai engine against a real llama-server, which must be on PATH. GGUF may name any model.
GGUF ?= .tools/smollm2-135m.gguf
live: $(VENV)/.test $(GGUF)
	PENSIEVE_TEST_GGUF="$(abspath $(GGUF))" "$(BIN)/python" -m pytest -q -rP tests/live

.tools/smollm2-135m.gguf: | $(VENV)/.test
	"$(BIN)/python" -m pip install -q --disable-pip-version-check gguf huggingface_hub safetensors
	"$(BIN)/python" tests/live/make_gguf.py $@

# With DATA=<folder>, also those that need real data. See docs/benchmarks.md.
bench: $(VENV)/.run
	"$(BIN)/python" -m benchmarks.speed $(if $(DATA),--docs "$(DATA)/docs")
	"$(BIN)/python" -m benchmarks.upkeep
	"$(BIN)/python" -m benchmarks.pins
	"$(BIN)/python" -m benchmarks.hooks
	"$(BIN)/python" -m benchmarks.layers $(if $(DATA),--docs "$(DATA)/docs")
	"$(BIN)/python" -m benchmarks.parsing
	$(if $(DATA),for name in answers learning facts quality; do "$(BIN)/python" -m benchmarks.$$name "$(DATA)" || exit; done)

# Rewrite docs/cli.md, and pin any new public names.
generated: $(VENV)/.test
	PENSIEVE_TEST_UPDATE=1 "$(BIN)/python" -m pytest -q tests/test_docs.py tests/promises/test_surface.py

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run $(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml $(VENV)/pyvenv.cfg
	"$(BIN)/python" -m pip install -q --disable-pip-version-check -e ".$(if $(filter run,$*),,[$*])"
	@touch $@
