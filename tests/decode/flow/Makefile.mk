$(eval $(call host-program,$(BUILD)/tests/flow/dump_decode,tests/flow/dump_decode.c))
test-programs: $(BUILD)/tests/flow/dump_decode
