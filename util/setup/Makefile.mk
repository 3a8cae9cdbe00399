# Where set-up puts the programs that Debian does not package.
TOOL_DIR ?= $(abspath build/tools)
