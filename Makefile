PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs lowest wheels bench

demo: $(VENV)/.installed
	$(BIN)/earmark demo

# One more worker than there are cores, since the page's tests mostly wait for a microphone.
test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal

lint: docs $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in build/site. A broken link or anchor fails it.
docs: $(VENV)/.installed-dev
	$(BIN)/mkdocs build

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed

UV := .uv/bin/uv
LOWEST_TESTS := \
	tests/test_install.py \
	tests/audio \
	tests/models \
	tests/decision/test_real_speech.py::test_enrol_by_command_and_verify_by_library \
	tests/decision/test_fitting.py \
	tests/service/test_uploads.py \
	tests/service/test_api.py \
	tests/service/test_commands.py \
	tests/prompts/test_prompts.py::test_the_right_digits_pass \
	tests/store/test_contract.py \
	tests/evaluation/test_score_files.py \
	tests/evaluation/test_report.py

# The demo and the quick tests, with each direct dependency at the lowest version allowed.
lowest: $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .lowest
	$(UV) pip install --quiet --python .lowest --resolution lowest-direct --only-binary :all: \
		--editable ".[postgres,cluster]"
	$(UV) pip install --quiet --python .lowest httpx hypothesis kaldi-native-fbank pytest
	.lowest/bin/python .ci/at_lower_bounds.py
	HF_HUB_OFFLINE=1 .lowest/bin/earmark demo
	.lowest/bin/pytest --quiet $(LOWEST_TESTS)

# No supported Python or platform needs a compiler.
wheels: $(UV)
	UV=$(UV) .ci/wheels.sh

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

DATA ?= ../shared/data
MODEL_FILE ?= ../shared/models/campplus-test-copy.onnx

# The commit of version 0.1.0, which is timed in the same run.
EARLIER ?= 487792e

bench: $(VENV)/.installed-dev .peers/.installed .peers/$(EARLIER)
	$(BIN)/python -m benchmarks --peers .peers/bin/python --earlier .peers/$(EARLIER)/src \
		--data $(DATA) --model-file $(MODEL_FILE) | tee benchmarks/results/speed.md

.peers/$(EARLIER): | .peers/.installed
	mkdir $@ && git archive $(EARLIER) src | tar -x -C $@

.peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet --requirement $<
	touch $@
