# The firmware's targets. They generate the configuration, then hand over to firmware/build.mk.

BOARD ?= mps2-an385
APP ?= demo
O ?= $(BUILD)/firmware/$(BOARD)
OPT ?= -Os

BOARDS := $(patsubst boards/%/Kconfig,%,$(wildcard boards/*/Kconfig))
BUNDLED_APPS := $(notdir $(wildcard firmware/apps/*))

shell-quote = '$(subst ','\'',$(1))'
config-overrides = $(foreach name,$(sort $(filter CONFIG_%,$(.VARIABLES))),\
	$(if $(filter command,$(origin $(name))),$(call shell-quote,$(name)=$($(name)))))

# Not empty if a path holds a space, or something else that make or the shell would act on.
needs-link = $(shell printf %s $(call shell-quote,$(1)) \
	| LC_ALL=C tr -d '[:alnum:]_./+@\200-\377-' | od -An)

# The build reaches an output directory or an app with such a path through a symbolic link.
link-name = $(firstword $(shell printf %s $(1) | cksum))
out-path = $(call shell-quote,$(O))
out-link = $(if $(call needs-link,$(O)),$(BUILD)/firmware/out-$(call link-name,$(out-path)))
out-dir = $(or $(out-link),$(O))
app-is-bundled = $(and $(filter 1,$(words $(APP))),$(filter $(BUNDLED_APPS),$(APP)))
app-path = $(call shell-quote,$(if $(app-is-bundled),firmware/apps/$(APP),$(APP)))
app-link = $(if $(call needs-link,$(APP)),$(out-dir)/app-$(call link-name,$(app-path)))
# $(call make-link,LINK,QUOTED_PATH) does nothing if LINK is empty.
make-link = $(if $(1),mkdir -p $(dir $(1)) && ln -sfn "$$(realpath -- $(2))" $(1))

define check-firmware-variables
$(if $(O),,$(error O is empty: it names the output directory))
$(if $(filter ~%,$(firstword $(O))),$(error O=$(O): the shell left the ~ as it is; write $$HOME))
$(if $(and $(filter 1,$(words $(BOARD))),$(filter $(BOARDS),$(BOARD))),,\
	$(error there is no board '$(BOARD)'. The boards are: $(BOARDS)))
$(if $(shell ls $(app-path)/*.c $(app-path)/*.cc $(app-path)/*.cpp $(app-path)/*.cxx 2>/dev/null),,\
	$(error APP=$(APP) is neither a directory with C files in it nor a bundled app ($(BUNDLED_APPS))))
endef

CONFIGURE = $(PYTHON) -B firmware/scripts/configure.py --board $(BOARD) --output=$(out-path)
FIRMWARE_MAKE = $(SUBMAKE) -f firmware/build.mk BOARD=$(BOARD) O=$(out-dir) BUILD=$(BUILD) \
	BIN=$(BIN) APP_DIR=$(or $(app-link),$(app-path)) OPT=$(call shell-quote,$(OPT))

.PHONY: firmware run menuconfig defconfig firmware-config

# Someone who only reads captures needs no cross compiler, unless they ask for a board.
default-compiler := $(or $(CROSS_COMPILE),arm-none-eabi-)gcc
firmware-is-wanted = $(or $(filter-out file,$(origin BOARD) $(origin APP)),\
	$(shell command -v $(default-compiler)))

.PHONY: no-firmware
all: $(if $(firmware-is-wanted),firmware,no-firmware)

no-firmware: tools
	@echo "Built the host tools only: firmware needs $(default-compiler)." >&2

firmware: firmware-config
	+@$(FIRMWARE_MAKE) image

run: firmware
	+@$(FIRMWARE_MAKE) run

# This runs under `make -n` too: without it, build.mk cannot tell which commands it would run.
firmware-config:
	$(check-firmware-variables)
	+$(Q)$(CONFIGURE) --app=$(app-path) generate $(config-overrides)
	+$(Q)$(call make-link,$(out-link),$(out-path))
	+$(Q)$(call make-link,$(app-link),$(app-path))

menuconfig defconfig:
	$(check-firmware-variables)
	$(Q)$(CONFIGURE) $@ $(config-overrides)

include firmware/lint.mk $(sort $(wildcard firmware/*/lint.mk))
