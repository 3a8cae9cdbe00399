# make fuzz [FUZZ=name] [FUZZ_SECONDS=600]: docs/internals/fuzzing.md.

fuzz-srcs := $(addprefix tests/fuzz/,files.c harness.c probe.c snapshot.c trace.c)

$(eval $(call host-program,$(BUILD)/tests/fuzz/replay,tests/fuzz/replay.c $(fuzz-srcs)))
test-programs: $(BUILD)/tests/fuzz/replay

$(eval $(call host-program,$(BUILD)/fuzzer,tests/fuzz/libfuzzer.c $(fuzz-srcs),-fsanitize=fuzzer))

FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
# The tests whose files become seeds.
FUZZ_SEED_TESTS := tests/decode/flow/test_etm3.py tests/decode/flow/test_etm4.py tests/capture \
	tests/decode/records

# Watching the comparisons in these loops takes two thirds of the time, and they hold no magic words.
ifneq ($(findstring fuzzer,$(CFLAGS)),)
$(call host-objects,$(filter host/decode/flow/% host/decode/coresight/%,$(lib-srcs)) \
	host/base/text.c host/capture/log/wire_line.c): EXTRA_CPPFLAGS += -fno-sanitize-coverage=trace-cmp
endif

.PHONY: fuzz fuzzer
fuzzer:
	@$(SUBMAKE) BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=1 \
		CPPFLAGS=-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
		CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' $(FUZZ_BUILD)/fuzzer

$(FUZZ_BUILD)/test-output.done:
	@mkdir -p $(@D)
	@$(SUBMAKE) check TESTS='$(FUZZ_SEED_TESTS)' PYTEST_FLAGS=--basetemp=$(basename $@)
	@touch $@

fuzz:
	@util/setup/packages.sh host firmware test
	@$(MAKE) --no-print-directory fuzzer $(FUZZ_BUILD)/test-output.done
	@$(TEST_ENV) PYTHONPATH=tests $(PYTHON) tests/fuzz/campaign.py $(FUZZ_BUILD) \
		$(FUZZ_SECONDS) $(JOBS) $(FUZZ)
