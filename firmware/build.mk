# Builds and runs one image. firmware/Makefile.mk calls this, with the configuration generated.
# docs/firmware/building.md describes the variables that the fragments set.

Q := $(if $(V),,@)
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: image run
image:

include $(O)/config.mk

# Paths are relative inside the tree and absolute outside it, however they were spelled.
canonical = $(shell realpath -ms --relative-base=. $(1))
override APP_DIR := $(call canonical,$(APP_DIR))

CXX_FILES := %.cc %.cpp %.cxx
app-srcs := $(sort $(wildcard $(addprefix $(APP_DIR)/,*.c *.S $(subst %,*,$(CXX_FILES)))))
fw-srcs-y := boards/$(BOARD)/board.c
fw-srcs-$(CONFIG_TRACE_ETM) += $(wildcard boards/$(BOARD)/coresight.c)
fw-traced-y :=
fw-untraced-y := firmware/arch/ firmware/trace/ firmware/platform/start.c %.S

include $(wildcard boards/$(BOARD)/Makefile.mk)
include $(sort $(wildcard firmware/*/Makefile.mk))
include $(wildcard $(APP_DIR)/app.mk)

# Make splits a file name with a space into words, of which only the last has a suffix.
$(foreach word,$(app-srcs),$(if $(suffix $(word)),,\
	$(error the app's file '$(notdir $(word)) ...' has a space in its name: rename it)))

FW_CC := $(CROSS_COMPILE)gcc
FW_OPT := $(OPT) $(if $(CONFIG_LTO),-flto)
FW_FLAGS := $(fw-arch-flags) -g $(FW_OPT) -ffunction-sections -fdata-sections \
	-Ifirmware -include $(O)/config.h $(fw-cflags-y)
FW_WARNINGS := -Wall -Wextra -Werror -Wshadow
# C++ goes without the features that need its run-time library.
FW_CXXFLAGS := -std=gnu++17 -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-use-cxa-atexit
# The tests replace this, so that their runs do not depend on the checkout's path.
fw-build-id := sha1
FW_LDFLAGS := $(fw-arch-flags) -g $(FW_OPT) -nostartfiles -T $(O)/firmware.ld \
	-Wl,--gc-sections,--build-id=$(fw-build-id),-Map=$(O)/firmware.map $(fw-ldflags-y)

app-srcs := $(call canonical,$(app-srcs))
fw-srcs-y += $(if $(filter $(CXX_FILES),$(app-srcs)),firmware/libc/cxx.cc)
sources := $(sort $(fw-srcs-y) $(app-srcs))
objects := $(sources:%=$(O)/obj/%.o)

# $(call among,FILES,LIST): those that LIST names, by path, by DIRECTORY/ or by % pattern.
among = $(filter $(patsubst %/,%/%,$(2)),$(1))
traced := $(if $(CONFIG_TRACE),$(app-srcs) $(call among,$(sources),$(fw-traced-y)))
traced := $(filter-out $(call among,$(traced),$(fw-untraced-y)),$(traced))

# GCC instruments naked functions, which destroys their lr. Where an app uses the attribute, it is
# made to imply no_instrument_function.
ifneq ($(and $(traced),$(shell grep -lE '__attribute__.*naked' $(app-srcs) \
	$(wildcard $(APP_DIR)/*.h))),)
app-cflags += $(foreach spelling,naked __naked__,-D$(spelling)=$(spelling),no_instrument_function)
endif

# Only the app takes part in LTO. The C library and the compiler make calls into the rest that LTO
# cannot see, and a trace hook that was inlined would get the wrong return address.
source-flags = $(strip $(FW_FLAGS) \
	$(if $(filter $(CXX_FILES),$(1)),$(FW_CXXFLAGS) $(app-cxxflags),\
		-std=gnu11 $(if $(filter $(1),$(app-srcs)),,-Wmissing-prototypes)) \
	$(if $(filter $(1),$(app-srcs)),-Wall -I$(APP_DIR) $(app-cflags),$(FW_WARNINGS) -fno-lto) \
	$(if $(filter $(1),$(traced)),$(fw-instrument-flags)) \
	$(fw-cflags-$(dir $(1))) $(fw-cflags-$(1)))

# $(call record,FILE,TEXT) touches FILE only when TEXT changes, so that new flags rebuild.
differ = $(subst x$(1),,x$(2))$(subst x$(2),,x$(1))
record = $(if $(call differ,$(strip $(file <$(1))),$(strip $(2))),$(file >$(1),$(strip $(2))))
$(shell mkdir -p $(sort $(dir $(objects))))
$(foreach source,$(sources),\
	$(call record,$(O)/obj/$(source).flags,$(FW_CC) $(call source-flags,$(source))))
$(call record,$(O)/obj/link.flags,$(FW_CC) $(FW_LDFLAGS) $(objects) $(app-ldflags))

ifeq ($(shell command -v $(FW_CC)),)
$(error $(FW_CC) is not installed:$(if $(filter file,$(origin CROSS_COMPILE)),\
	util/setup/packages.sh firmware installs it, check CROSS_COMPILE and PATH). \
	The host tools alone need only: make tools)
endif

$(objects): $(O)/obj/%.o: % $(O)/obj/%.flags $(O)/config.h
	@echo "  CC      $<"
	$(Q)$(CC_LAUNCHER) $(FW_CC) $(call source-flags,$<) -MMD -MP -c $< -o $@

$(O)/firmware.ld: boards/$(BOARD)/memlayout.ld $(wildcard linker/*) firmware/arch/stacks.h \
		$(O)/config.h
	$(Q)$(FW_CC) -E -P -undef -x c -Ilinker -Ifirmware -include $(O)/config.h $< -o $@

$(O)/firmware.elf: $(objects) $(O)/firmware.ld $(O)/obj/link.flags
	@echo "  LD      $@"
	$(Q)$(FW_CC) $(FW_LDFLAGS) $(objects) $(app-ldflags) -lm -o $@

$(O)/firmware.bin: $(O)/firmware.elf
	$(Q)$(CROSS_COMPILE)objcopy -O binary $< $@

# log2dress falls back on this link. It is replaced atomically, since builds may run in parallel.
image: $(O)/firmware.bin
	$(Q)mkdir -p $(BUILD) && link=$(BUILD)/last-firmware.elf && \
		ln -sf "$$(realpath $(O)/firmware.elf)" $$link.$$$$ && mv -f $$link.$$$$ $$link

include firmware/run.mk

-include $(objects:.o=.d)
