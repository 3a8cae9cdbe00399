$(BUILD)/lint/firmware/apps/stb-image/%.tidy: LINT_FLAGS += -idirafter /usr/include/stb -DROUNDS=1 \
	-Ifirmware/coresight -Ifirmware/trace
$(BUILD)/lint/util/demo-autofdo/%.tidy: EXTRA_CPPFLAGS = -idirafter /usr/include/stb
