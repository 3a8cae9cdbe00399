$(eval $(call host-program,$(BUILD)/tests/pipeline/api/list_events,tests/pipeline/api/list_events.c))
test-programs: $(BUILD)/tests/pipeline/api/list_events
