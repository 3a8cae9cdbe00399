# The function tracer, for any Makefile. docs/firmware/porting.md shows how to use these.

FWTRACE_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

# Each compiles to nothing unless the configuration needs it.
FWTRACE_SOURCES := $(sort $(wildcard $(FWTRACE_DIR)/fwtrace*.c))
FWTRACE_INCLUDES := -I$(FWTRACE_DIR)

# For the files to be traced. A function that GCC inlines is logged with the wrong caller.
FWTRACE_INSTRUMENT := -finstrument-functions -fno-inline

# In its place, to trace the code as it is optimised. The second has entries only: no ring.
# With LTO, GCC generates the code as it links, and would leave these hooks out.
FWTRACE_INSTRUMENT_FENTRY := -pg -mfentry -minstrument-return=call -fno-lto
FWTRACE_INSTRUMENT_MCOUNT := -pg -fno-lto
