coresight-lint := $(addprefix $(BUILD)/lint/,firmware/coresight/%.tidy \
	firmware/coresight_port/%.tidy firmware/apps/etm-%.tidy tests/apps/etm_%.tidy)
$(coresight-lint): LINT_BOARD = zynqmp
$(coresight-lint) $(BUILD)/lint/boards/%/coresight.c.tidy: \
	LINT_FLAGS += -Ifirmware/coresight -Ifirmware/trace
