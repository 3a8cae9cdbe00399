# `make test` and `make bench`. Pytest runs everything, the cmocka programs included.

.PHONY: test test-real test-programs check bench bench-programs

# $(eval $(call unit-test,tests/DIR/NAME_test,MORE_SOURCES,LIBRARIES)): a cmocka program.
define unit-test
$(call host-program,$(BUILD)/$(1),$(1).c $(2),-lcmocka $(3))
test-programs: $(BUILD)/$(1)
endef

include tests/lint.mk
include $(sort $(wildcard tests/*/Makefile.mk tests/*/*/Makefile.mk tests/*/*/*/Makefile.mk))

CACHE_ENV = $(if $(shell command -v ccache),CC_LAUNCHER=tests/support/cached_cc.sh \
	CCACHE_DIR="$(abspath build/ccache)" CCACHE_NOSTATS=1 CCACHE_NOCOMPRESS=1)
TEST_ENV = env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS \
	FWTRACE_BUILD="$(abspath $(BUILD))" FWTRACE_SHARED="$(abspath $(SHARED))" \
	PYTHONDONTWRITEBYTECODE=1 PATH="$(abspath $(BIN)):$$PATH:$(TOOL_DIR)/bin"

test:
	@util/setup/packages.sh host firmware pictures test
	@$(SUBMAKE) gprof2dot $(if $(SANITIZE),,lint) tools test-programs
	@$(SUBMAKE) check PYTEST_FLAGS='-n $(JOBS) $(if $(SANITIZE),,-m "not long") $(PYTEST_FLAGS)'

# Traces other people's firmware, from Debian's source packages: make test-real REAL=coreboot
REAL ?=
test-real:
	@util/setup/packages.sh host firmware pictures test real coreboot u-boot
	@$(SUBMAKE) gprof2dot tools
	@$(TEST_ENV) $(CACHE_ENV) $(PYTHON) -m pytest -q $(PYTEST_FLAGS) \
		tests/real$(REAL:%=/test_%.py)
	@$(if $(REAL),,$(SUBMAKE) check PYTEST_FLAGS='-n $(JOBS) -m long')

# The tests alone, with no set-up or lint: make check TESTS=tests/image
check: tools test-programs
	@$(TEST_ENV) $(CACHE_ENV) $(PYTHON) -m pytest -q $(PYTEST_FLAGS) $(TESTS)

# Each tests/bench/bench_NAME.py prints its figures: make bench BENCH=NAME runs one.
BENCH ?= *
bench:
	@util/setup/packages.sh host firmware pictures test
	@$(SUBMAKE) tools bench-programs
	@status=0; for script in tests/bench/bench_$(BENCH).py; do \
		$(TEST_ENV) PYTHONPATH=tests $(PYTHON) $$script || status=1; done; exit $$status
