$(BUILD)/obj/tests/dump/%.o $(LINT)/tests/dump/%.tidy: EXTRA_CPPFLAGS += -Ifirmware/trace
$(eval $(call unit-test,tests/dump/dump_test,firmware/trace/fwtrace_frame.c))
