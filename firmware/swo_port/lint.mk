$(BUILD)/lint/firmware/swo_port/%.tidy $(BUILD)/lint/firmware/trace/fwtrace_swo%.tidy \
$(BUILD)/lint/firmware/trace/fwtrace_itm%.tidy $(BUILD)/lint/tests/apps/swo/%.tidy: \
	LINT_FLAGS += -DFWTRACE_SWO=1 -DSWO_CHIP=fwtrace_swo_generic
