include firmware/trace/fwtrace.mk

$(eval $(call unit-test,tests/firmware/trace/frame_test,firmware/trace/fwtrace_frame.c))

# The ring with every part that can be left out.
full-ring-flags := $(FWTRACE_INCLUDES) -DCONFIG_TRACE=1 -DCONFIG_TRACE_RING=1 \
	-DCONFIG_TRACE_RING_SIZE=4096 -DCONFIG_TRACE_RING_RETAINED=1 \
	-DCONFIG_TRACE_RING_CONSOLE_LINES=1 -DCONFIG_TRACE_TASKS=2
$(BUILD)/obj/firmware/trace/%.o $(BUILD)/obj/tests/firmware/trace/%.o $(LINT)/tests/firmware/trace/%.tidy: \
	EXTRA_CPPFLAGS += $(full-ring-flags) -DCONFIG_TRACE_RING_FLIGHT_RECORDER=1
$(eval $(call unit-test,tests/firmware/trace/retained_test,$(FWTRACE_SOURCES)))

# The board's configuration would hide every mode but the default from clang-tidy.
trace-lint = $(patsubst %,$(LINT)/firmware/trace/fwtrace_%.c.tidy,$(1))
TRACE_LINT_FLAGS = --target=thumbv7m-none-eabi -std=gnu11 -ffreestanding -DCONFIG_TRACE=1
$(call trace-lint,console drain hooks lines notes retained ring start tasks): \
	FIRMWARE_TIDY_FLAGS = $(TRACE_LINT_FLAGS) $(full-ring-flags)
$(call trace-lint,memory rtt threshold totals): FIRMWARE_TIDY_FLAGS = $(TRACE_LINT_FLAGS) $(full-ring-flags) \
	-DFWTRACE_RING_PORT_MEMORY=1 -DFWTRACE_RTT=1 -DFWTRACE_RING_MIN_NS=1 \
	-DFWTRACE_RING_TOTALS=64
$(call trace-lint,fault interrupts kernel objects task_dump): FIRMWARE_TIDY_FLAGS = $(TRACE_LINT_FLAGS) \
	$(full-ring-flags) -DFWTRACE_KERNEL=1 -DFWTRACE_FAULT_HANDLER=1
$(call trace-lint,count): FIRMWARE_TIDY_FLAGS = $(TRACE_LINT_FLAGS) -DCONFIG_TRACE_COUNT=1
$(call trace-lint,fentry masks): FIRMWARE_TIDY_FLAGS = $(TRACE_LINT_FLAGS) --target=x86_64-none-elf
$(LINT)/tests/apps/tracer_cores/%.tidy: LINT_BOARD = zynqmp
$(LINT)/examples/%.tidy: TIDY_FLAGS = $(TRACE_LINT_FLAGS) -DCONFIG_TRACE_RING=1 -Ifirmware/trace \
	-Ifirmware/coresight -Iexamples/vendor-project/Core/Inc
