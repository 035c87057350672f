PYTHON ?= python3
BIN := .venv/bin
PI_VERSION := 1.10.0
OPENCODE_VERSION := 1.19.5
GEMINI_VERSION := 0.72.0
CODEX_ACP_VERSION := 2.13.0
JEST_VERSION := 30.5.2
VITEST_VERSION := 4.1.12
CONDA_INSTALL := micromamba create --yes --quiet --channel conda-forge --prefix
NPM_INSTALL := env npm install --ignore-scripts --no-package-lock --no-audit --no-fund --save-exact

.PHONY: demo test test-slow lint bench replay cheats docs snapshots pi opencode gemini codex node gh runners js

demo: .venv/installed
	$(BIN)/garnish demo

test: .venv/installed
	$(BIN)/pytest -q -n auto -m "not slow"

test-slow: export PATH := $(PATH):$(CURDIR)/.tools/go/bin:$(CURDIR)/.tools/rust/bin:$(CURDIR)/.tools/nextest/bin
test-slow: .venv/installed
	$(BIN)/pytest -q -n auto -m slow

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks $(OPTIONS)

# HISTORY is any clone or bundle, and GATE the command that runs its tests.
replay: .venv/installed
	$(BIN)/python -m benchmarks.replay $(HISTORY) --gate "$$GATE" $(OPTIONS)

cheats: .venv/installed
	$(BIN)/python -m benchmarks.cheats $(OPTIONS)

docs: .venv/installed
	$(BIN)/python -m docs.generate

snapshots: .venv/installed
	$(BIN)/pytest -q tests/test_screens.py tests/released/test_surface.py --snapshot-update

# The real Pi, for the tests that drive it.
pi: .tools/pi/$(PI_VERSION)

.tools/pi/$(PI_VERSION): | node
	mkdir -p $(@D)
	$(NPM_INSTALL) --prefix $(@D) @earendil-works/pi-coding-agent@$(PI_VERSION)
	touch $@

# The real OpenCode. Without install scripts its launcher is a stub, so link the program itself.
opencode: .tools/opencode/$(OPENCODE_VERSION)

.tools/opencode/$(OPENCODE_VERSION): | node
	mkdir -p $(@D)/bin
	$(NPM_INSTALL) --prefix $(@D) opencode-ai@$(OPENCODE_VERSION)
	for program in $(CURDIR)/$(@D)/node_modules/opencode-*/bin/opencode; do \
	  HOME=$(CURDIR)/$(@D) "$$program" --version >/dev/null 2>&1 \
	  && ln -sf "$$program" $(@D)/bin/opencode && break; done
	touch $@

# The real Gemini CLI. Its test runs only with GARNISH_TEST_GEMINI=1.
gemini: .tools/gemini/$(GEMINI_VERSION)

.tools/gemini/$(GEMINI_VERSION): | node
	mkdir -p $(@D)
	$(NPM_INSTALL) --prefix $(@D) @google/gemini-cli@$(GEMINI_VERSION)
	touch $@

# The real Codex, with its ACP adapter. Its test runs only with GARNISH_TEST_CODEX=1.
codex: .tools/codex/$(CODEX_ACP_VERSION)

.tools/codex/$(CODEX_ACP_VERSION): | node
	mkdir -p $(@D)
	$(NPM_INSTALL) --prefix $(@D) @agentclientprotocol/codex-acp@$(CODEX_ACP_VERSION)
	touch $@

# The real test runners. Go, Rust and nextest are fetched only if they are not on the PATH.
runners: js
	command -v go || test -d .tools/go || $(CONDA_INSTALL) $(CURDIR)/.tools/go 'go-nocgo>=1.24'
	command -v cargo || test -d .tools/rust || $(CONDA_INSTALL) $(CURDIR)/.tools/rust rust
	command -v cargo-nextest || test -d .tools/nextest || $(CONDA_INSTALL) $(CURDIR)/.tools/nextest cargo-nextest

js: .tools/js/$(JEST_VERSION)-$(VITEST_VERSION)

.tools/js/$(JEST_VERSION)-$(VITEST_VERSION): | node
	mkdir -p $(@D)
	$(NPM_INSTALL) --prefix $(@D) jest@$(JEST_VERSION) vitest@$(VITEST_VERSION)
	touch $@

pi opencode gemini codex js node: export PATH := $(CURDIR)/.tools/node/bin:$(PATH)
node:
	node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 1000 + +b < 22019))' \
	  || $(CONDA_INSTALL) $(CURDIR)/.tools/node 'nodejs>=22.19,<23'

# The real GitHub CLI, for the tests that run it against a stand-in API.
gh: .tools/gh/bin/gh

.tools/gh/bin/gh:
	$(CONDA_INSTALL) $(CURDIR)/.tools/gh 'gh>=2.50,<3'

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
