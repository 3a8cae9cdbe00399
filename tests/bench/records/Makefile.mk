$(eval $(call host-program,$(BUILD)/bench/plain_genprof,tests/bench/records/plain_genprof.c))
bench-programs: $(BUILD)/bench/plain_genprof
$(eval $(call host-program,$(BUILD)/bench/scanf_loop,tests/bench/records/scanf_loop.c))
bench-programs: $(BUILD)/bench/scanf_loop
