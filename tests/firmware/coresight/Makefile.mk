include firmware/coresight/sources.mk

fake-cpu-flags := $(CORESIGHT_INCLUDES) -Itests/coresight -DCORESIGHT_CPU_HEADER='"fake_cpu.h"'
$(BUILD)/obj/firmware/coresight/%.o $(BUILD)/obj/tests/coresight/%.o \
	$(LINT)/tests/coresight/%.tidy: EXTRA_CPPFLAGS += $(fake-cpu-flags)

on-fake-chip := tests/coresight/fake_chip.c $(CORESIGHT_SOURCES) firmware/trace/fwtrace_frame.c
$(eval $(call unit-test,tests/coresight/discover_test,$(on-fake-chip)))
$(eval $(call unit-test,tests/coresight/session_test,$(on-fake-chip)))
$(eval $(call unit-test,tests/coresight/monitor_test,$(on-fake-chip)))
