# `make lint` checks every source file, and after that only those that changed.
# C is checked as host code unless a fragment sets TIDY_FLAGS for it:
#   $(LINT)/firmware/%.tidy: TIDY_FLAGS = --target=arm-none-eabi ...

LINT := $(BUILD)/lint
source-files = $(sort $(shell find $(wildcard host util firmware boards tests examples docs) \
	-name build -prune -o -name '$(1)' -print))
C_SOURCES := $(call source-files,*.c)
C_FILES := $(C_SOURCES) $(call source-files,*.h) $(call source-files,*.cc)
SHELL_FILES := .ci/run $(call source-files,*.sh) $(call source-files,*.bash)
PYTHON_FILES := $(call source-files,*.py)
TYPED_PYTHON_FILES := $(filter-out tests/%,$(PYTHON_FILES))

TIDY_FLAGS = $(EXTRA_CPPFLAGS) $(HOST_CPPFLAGS)

# `make fuzz` builds these with clang, whose warnings are not GCC's.
$(LINT)/host/%.tidy $(LINT)/tests/fuzz/%.tidy: TIDY_FLAGS += $(HOST_WARNINGS)

.PHONY: lint format
lint: $(C_FILES:%=$(LINT)/%.format) $(C_SOURCES:%=$(LINT)/%.tidy) $(LINT)/shell $(LINT)/python

format:
	$(Q)clang-format -i $(C_FILES)

$(LINT)/%.format: % .clang-format
	@mkdir -p $(@D)
	$(Q)clang-format --dry-run -Werror $<
	@touch $@

$(LINT)/%.tidy: % .clang-tidy
	@mkdir -p $(@D)
	@echo "  TIDY    $<"
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) -Wp,-MMD,$@.deps \
		-Xclang -analyzer-config -Xclang mode=shallow >$@.log 2>&1 || { cat $@.log; exit 1; }
	@sed '1s|^[^:]*:|$@:|' $@.deps >$@.d
	@sed '1s|^[^:]*:||; s|\\$$||; s|$$|:|' $@.deps >>$@.d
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

-include $(shell find $(LINT) -name '*.tidy.d' 2>/dev/null)
