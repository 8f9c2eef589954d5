# Needs only Python 3.11+ and make. `make PYTHON=/path/to/python ...` picks the interpreter.
VENV := .venv
BIN := $(VENV)/bin
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
JOBS ?= 2
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# Or each of the tests' many commands would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test-quick test test-slow test-all test-lts lint install
.DELETE_ON_ERROR:

demo: $(VENV)/.installed
	@$(BIN)/spoor demo

# tests/support/tiers.py says which tier a test is in.
test-quick: TIERS := quick
test: TIERS := quick database
test-slow: TIERS := slow
test-all: TIERS := quick database slow
test-quick test test-slow test-all: $(VENV)/.installed-dev
	$(BIN)/python -m pytest $(addprefix --tier=,$(TIERS)) \
		--numprocesses $(JOBS) --dist loadscope --no-loadscope-reorder $(ARGS)

# The procedures, the API and upkeep against Neo4j 5.26 LTS, which this starts as an external server.
LTS_TESTS ?= overlays cypher queries api graph store/upkeep
test-lts: $(VENV)/.installed-dev
	PYTHONPATH=tests $(BIN)/python -m support.lts --tier=database $(ARGS) \
		$(addprefix tests/,$(LTS_TESTS))

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/pyright
	$(BIN)/lint-imports

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing agentspoor into $(VENV)"
	@$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing agentspoor and its development tools into $(VENV)"
	@$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/.installed

# Debian and Ubuntu ship Python without ensurepip. There, pip comes from the system's pip, or else
# from the distribution's wheel, which can be downloaded and unpacked without root.
$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later is needed, and none was found." >&2; exit 1; }
	@$(PYTHON) -m venv --without-pip $(VENV)
	@{ $(BIN)/python -m ensurepip --default-pip \
		|| $(PYTHON) -m pip --python $(BIN)/python install pip \
		|| ( cd $(VENV) && apt-get download python3-pip-whl && dpkg -x python3-pip-whl*.deb seed \
			&& wheel=$$(echo seed/usr/share/python-wheels/pip-*.whl) \
			&& bin/python $$wheel/pip install --no-index $$wheel && rm -r seed *.deb ); \
	} >$(VENV)/pip.log 2>&1 || { \
		echo "This Python cannot install pip into $(VENV); see $(VENV)/pip.log." >&2; \
		echo "On Debian or Ubuntu, run: sudo apt-get install python3-venv" >&2; exit 1; }
