$(eval $(call host-program,$(BUILD)/tests/api/list_events,tests/api/list_events.c))
test-programs: $(BUILD)/tests/api/list_events
