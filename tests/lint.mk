# `make lint` checks every source file, and after that only those that changed.
# C is checked as host code unless a fragment sets TIDY_FLAGS for it:
#   $(LINT)/firmware/%.tidy: TIDY_FLAGS = --target=arm-none-eabi ...

LINT := $(BUILD)/lint
ALL_FILES := $(if $(goals-lint),$(sort $(shell find \
	$(wildcard host util firmware boards tests examples docs integrations) \
	-name build -prune -o -print)))
# These need other people's headers, so `make test-real` runs clang-tidy on them.
C_SOURCES := $(filter-out integrations/% tests/real/freertos_waits.c,$(filter %.c,$(ALL_FILES)))
C_FILES := $(filter %.c %.h %.cc,$(ALL_FILES))
SHELL_FILES := .ci/run $(filter %.sh %.bash,$(ALL_FILES))
PYTHON_FILES := $(filter %.py,$(ALL_FILES))
TYPED_PYTHON_FILES := $(filter-out tests/%,$(PYTHON_FILES))
SCRIPT_FILES := $(filter %.js,$(ALL_FILES))
SCRIPT_DIRS := $(sort $(dir $(SCRIPT_FILES)))

TIDY_FLAGS = $(EXTRA_CPPFLAGS) $(HOST_CPPFLAGS)

# `make fuzz` builds these with clang, whose warnings are not GCC's.
$(LINT)/host/%.tidy $(LINT)/tests/fuzz/%.tidy: TIDY_FLAGS += $(HOST_WARNINGS)

.PHONY: lint format
lint: $(LINT)/format $(C_SOURCES:%=$(LINT)/%.tidy) $(LINT)/shell $(LINT)/python $(LINT)/layers \
	$(LINT)/scripts

format:
	$(Q)clang-format -i $(C_FILES)

$(LINT)/format: $(C_FILES) .clang-format
	@mkdir -p $(@D)
	$(Q)clang-format --dry-run -Werror $(if $(filter .clang-format,$?),$(C_FILES),$?)
	@touch $@

$(LINT)/%.tidy: % .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY    $<"
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) -Wp,-MMD,$@.deps \
		-Xclang -analyzer-config -Xclang mode=shallow >$@.log 2>&1 || { cat $@.log; exit 1; }
	@sed '1s|^[^:]*:|$@:|' $@.deps >$@.d
	@sed '1s|^[^:]*:||; s|\\$$||; s|$$|:|' $@.deps >>$@.d
	@touch $@

$(LINT)/layers: $(filter host/%,$(C_FILES)) tests/layers/check_includes.py
	@mkdir -p $(@D)
	$(Q)$(PYTHON) tests/layers/check_includes.py host
	@touch $@

$(LINT)/shell: $(SHELL_FILES)
	@mkdir -p $(@D)
	$(Q)shellcheck -x $^
	@touch $@

$(LINT)/python: $(PYTHON_FILES) setup.cfg
	@mkdir -p $(@D)
	$(Q)$(PYTHON) -m flake8 $(PYTHON_FILES)
	$(Q)$(if $(TYPED_PYTHON_FILES),$(PYTHON) -m mypy --cache-dir $(LINT)/mypy $(TYPED_PYTHON_FILES))
	@touch $@

# The scripts of one folder share a global scope. So tsc, which reads them together, finds undefined
# names, and ESLint does not look for them. Only Debian's own node knows where Debian's modules are.
$(LINT)/scripts: export NODE_PATH = /usr/share/nodejs:/usr/lib/nodejs
$(LINT)/scripts: $(SCRIPT_FILES) .eslintrc.json
	@mkdir -p $(@D)
	$(Q)eslint --format unix $(SCRIPT_FILES)
	$(Q)for dir in $(SCRIPT_DIRS); do \
		tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2020 $$dir*.js || exit; \
	done
	@touch $@

-include $(if $(goals-lint),$(shell find $(LINT) -name '*.tidy.d' 2>/dev/null))
