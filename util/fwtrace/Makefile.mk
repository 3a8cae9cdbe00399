$(eval $(call host-program,$(BIN)/fwtrace,$(wildcard util/fwtrace/*.c) $(cli-srcs)))
tools: $(BIN)/fwtrace
