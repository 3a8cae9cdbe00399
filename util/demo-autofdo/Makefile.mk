# `make demo-autofdo`: profile a program by strobing, rebuild it with the profile, and compare.

AUTOFDO_DIR ?= $(BUILD)/demo-autofdo

.PHONY: demo-autofdo
demo-autofdo:
	@util/setup/packages.sh host firmware
	@$(SUBMAKE) tools
	+@PATH="$(abspath $(BIN)):$$PATH" MAKE="$(MAKE)" util/demo-autofdo/loop.sh $(AUTOFDO_DIR)

$(BUILD)/lint/firmware/apps/stb-image/%.tidy: LINT_FLAGS += -idirafter /usr/include/stb -DROUNDS=1 \
	-Ifirmware/coresight -Ifirmware/trace
$(BUILD)/lint/util/demo-autofdo/%.tidy: EXTRA_CPPFLAGS = -idirafter /usr/include/stb
