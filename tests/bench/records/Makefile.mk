$(eval $(call host-program,$(BUILD)/bench/plain_genprof,tests/bench/records/plain_genprof.c))
bench-programs: $(BUILD)/bench/plain_genprof
