# libfwtrace, and the rule that compiles all host code.

CFLAGS ?= -O2 -g
HOST_WARNINGS := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes -Wundef
HOST_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DFWTRACE_VERSION='"$(VERSION)"' -Ihost -Iutil -Ifirmware/trace -I$(BUILD)/generated
SANITIZE_FLAGS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined \
	-fno-sanitize-recover=all -fno-omit-frame-pointer)

LIB := $(BUILD)/lib/libfwtrace.a
lib-srcs := $(sort $(wildcard host/*/*.c host/*/*/*.c host/*/*/*/*.c))
lib-ldlibs := -pthread -lm -liberty -linih -ldw -lelf -llz4 -lz -lcapstone -lserialport

host-objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# EXTRA_CPPFLAGS is for single objects; it comes first so that a test can replace a header.
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC      $<"
	$(Q)$(CC) $(EXTRA_CPPFLAGS) $(HOST_CPPFLAGS) $(CPPFLAGS) $(HOST_WARNINGS) $(CFLAGS) \
		$(SANITIZE_FLAGS) -MMD -MP -c $< -o $@

# These print VERSION.
$(call host-objects,host/pipeline/api/reader.c host/view/html/document.c host/view/lines/callgrind.c \
	host/view/timeline/trace_events.c util/common/cli_help.c): Makefile
$(BUILD)/obj/host/view/flame/svg.o: host/view/flame/flame.js
$(BUILD)/obj/host/view/html/document.o: host/view/html/page.css $(wildcard host/view/html/script/*.js)

$(LIB): $(call host-objects,$(lib-srcs))
	@mkdir -p $(@D)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

# $(eval $(call host-program,PATH,SOURCES,LIBRARIES)) links a program against libfwtrace.
define host-program
$(1): $(call host-objects,$(2)) $(LIB)
	@mkdir -p $$(@D)
	@echo "  LD      $$@"
	$(Q)$(CC) $(CFLAGS) $(SANITIZE_FLAGS) $(LDFLAGS) $$^ -Wl,--as-needed $(3) $(lib-ldlibs) -o $$@
endef

-include $(if $(goals-host),$(shell find $(BUILD)/obj -name '*.d' 2>/dev/null))
