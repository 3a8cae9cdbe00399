$(eval $(call unit-test,tests/live/plain_text_test))

$(BUILD)/tests/live/fake_adapter.so: tests/live/fake_adapter.c
	@mkdir -p $(@D)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(HOST_WARNINGS) -shared -fPIC $< -o $@
test-programs: $(BUILD)/tests/live/fake_adapter.so
