$(eval $(call host-program,$(BUILD)/tests/bench/time_decode,tests/bench/decode/time_decode.c,\
	-lopencsd_c_api -lopencsd))
bench-programs: $(BUILD)/tests/bench/time_decode
