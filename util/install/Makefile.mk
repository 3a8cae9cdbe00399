# make install, uninstall and deb. docs/install.md lists what goes where.

PREFIX ?= /usr/local
OBJCOPY ?= objcopy

installed-programs = $(addprefix $(BIN)/,fwtrace genprof log2dress etm2human) $(VBOARD)

# The stable API. These headers may include only each other and libc.
public-headers := host/pipeline/api/reader.h
public-ldlibs := -ldw -lelf -linih -liberty -llz4 -lz -lm -pthread
PUBLIC_LIB := $(BUILD)/lib/public/libfwtrace.a

# One object in which only fwtrace_* is visible, so internal names cannot clash with a user's.
$(PUBLIC_LIB): $(call host-objects,$(public-headers:.h=.c)) $(LIB)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	$(Q)$(CC) -r -nostdlib $^ -o $(@:.a=.o)
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='fwtrace_*' $(@:.a=.o)
	$(Q)rm -f $@ && $(AR) rcs $@ $(@:.a=.o)
all: $(PUBLIC_LIB)

STAGE_ENV = VERSION=$(VERSION) PROGRAMS='$(installed-programs)' LIBRARY=$(PUBLIC_LIB) \
	HEADERS='$(public-headers)' LDLIBS='$(public-ldlibs)'
destdir-and-prefix = $(call shell-quote,$(DESTDIR)) $(call shell-quote,$(PREFIX))

.PHONY: install uninstall deb
install: tools $(PUBLIC_LIB)
	$(Q)$(STAGE_ENV) util/install/install.sh install $(destdir-and-prefix)
	$(if $(VBOARD),,@echo "Left out fwtrace-vboard, which needs Unicorn (libunicorn-dev)." >&2)

uninstall:
	$(Q)util/install/install.sh uninstall $(destdir-and-prefix)

deb: tools $(PUBLIC_LIB)
	$(if $(VBOARD),,$(error the package includes fwtrace-vboard, which needs libunicorn-dev))
	$(Q)$(STAGE_ENV) util/install/deb.sh $(BUILD)
