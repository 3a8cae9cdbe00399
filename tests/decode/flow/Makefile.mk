$(eval $(call host-program,$(BUILD)/tests/decode/flow/dump_decode,tests/decode/flow/dump_decode.c))
test-programs: $(BUILD)/tests/decode/flow/dump_decode
