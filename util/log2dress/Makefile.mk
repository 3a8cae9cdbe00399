$(eval $(call host-program,$(BIN)/log2dress,util/log2dress/main.c $(cli-srcs)))
tools: $(BIN)/log2dress
