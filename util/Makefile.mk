# The programs. A program's fragment calls host-program and adds the result to `tools`.

cli-srcs := $(wildcard util/common/*.c)

.PHONY: tools
tools: $(LIB)

include $(sort $(wildcard util/*/Makefile.mk))
