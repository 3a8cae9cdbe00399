# The virtual board. The other tools do not need Unicorn, so `tools` builds it only where
# Unicorn's headers are installed.

# The model of the trace hardware. Unit tests link it without Unicorn.
vboard-model-srcs := util/vboard/executed.c util/vboard/memory.c \
	$(wildcard util/vboard/coresight/*.c util/vboard/encode/*.c)
vboard-srcs := $(wildcard util/vboard/*.c util/vboard/*/*.c)

$(eval $(call host-program,$(BIN)/fwtrace-vboard,$(vboard-srcs) $(cli-srcs),-lunicorn -lcapstone -lelf))

VBOARD := $(if $(goals-host),$(shell $(CC) $(CPPFLAGS) -E -include unicorn/platform.h -xc /dev/null \
	>/dev/null 2>&1 && echo $(BIN)/fwtrace-vboard))
tools: $(VBOARD)
