include firmware/coresight/sources.mk

fake-cpu-flags := $(CORESIGHT_INCLUDES) -Itests/firmware/coresight -DCORESIGHT_CPU_HEADER='"fake_cpu.h"'
$(BUILD)/obj/firmware/coresight/%.o $(BUILD)/obj/tests/firmware/coresight/%.o \
	$(LINT)/tests/firmware/coresight/%.tidy: EXTRA_CPPFLAGS += $(fake-cpu-flags)

on-fake-chip := tests/firmware/coresight/fake_chip.c $(CORESIGHT_SOURCES)
$(eval $(call unit-test,tests/firmware/coresight/chips_test,$(on-fake-chip)))
$(eval $(call unit-test,tests/firmware/coresight/discover_test,$(on-fake-chip)))
$(eval $(call unit-test,tests/firmware/coresight/session_test,$(on-fake-chip)))
$(eval $(call unit-test,tests/firmware/coresight/monitor_test,$(on-fake-chip)))
$(eval $(call unit-test,tests/firmware/coresight/compress_test,$(on-fake-chip)))
