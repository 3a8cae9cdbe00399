$(eval $(call host-program,$(BIN)/etm2human,$(wildcard util/etm2human/*.c) $(cli-srcs)))
tools: $(BIN)/etm2human
