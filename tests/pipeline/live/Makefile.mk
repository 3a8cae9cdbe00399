$(BUILD)/tests/pipeline/live/fake_adapter.so: tests/pipeline/live/fake_adapter.c
	@mkdir -p $(@D)
	$(Q)$(CC) $(HOST_CPPFLAGS) $(HOST_WARNINGS) -shared -fPIC $< -o $@
test-programs: $(BUILD)/tests/pipeline/live/fake_adapter.so
