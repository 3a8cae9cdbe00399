$(eval $(call host-program,$(BIN)/genprof,util/genprof/main.c $(cli-srcs)))
tools: $(BIN)/genprof
