# Where set-up puts the programs that Debian does not package.
TOOL_DIR ?= $(abspath build/tools)

# A target of its own, so that the download runs beside the build.
.PHONY: gprof2dot
gprof2dot:
	@util/setup/gprof2dot.sh $(TOOL_DIR)
