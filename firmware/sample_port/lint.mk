# The lint configuration has the sampler off, and these need it on.
$(BUILD)/lint/firmware/sample_port/%.tidy $(BUILD)/lint/firmware/trace/fwtrace_sample%.tidy: \
	LINT_FLAGS += -DCONFIG_TRACE_SAMPLE=1 -DCONFIG_TRACE_SAMPLE_STACKS=1 -DFWTRACE_TASKS=4
$(BUILD)/lint/firmware/sample_port/shared_timer.c.tidy: LINT_FLAGS += -DCONFIG_SAMPLE_TIMER_SHARED=1
$(BUILD)/lint/tests/firmware/sample/%.tidy: TIDY_FLAGS += -DFWTRACE_SAMPLE=1
$(BUILD)/lint/tests/firmware/sample/cortex_m.c.tidy: TIDY_FLAGS = $(lint-target-ARMV7M) -Ifirmware/trace \
	-DFWTRACE_SAMPLE=1 -DFWTRACE_FAULT_HANDLER=1
