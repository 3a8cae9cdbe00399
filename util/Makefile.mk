# The programs. A program's fragment calls host-program and adds the result to `tools`.

cli-srcs := util/common/cli.c util/common/cli_help.c util/common/cli_values.c \
	util/common/result_file.c

.PHONY: tools
tools: $(LIB)

include $(sort $(wildcard util/*/Makefile.mk))
