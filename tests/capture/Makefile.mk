$(BUILD)/obj/tests/capture/%.o $(LINT)/tests/capture/%.tidy: EXTRA_CPPFLAGS += -Ifirmware/trace
$(eval $(call unit-test,tests/capture/dump_block_test,firmware/trace/fwtrace_frame.c))
