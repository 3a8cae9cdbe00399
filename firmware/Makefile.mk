# The firmware's targets. They settle the configuration, then hand over to firmware/build.mk.

BOARD ?= mps2-an385
APP ?= demo
O ?= $(BUILD)/firmware/$(BOARD)
OPT ?= -Os

BOARDS := $(patsubst boards/%/Kconfig,%,$(wildcard boards/*/Kconfig))
BUNDLED_APPS := $(notdir $(wildcard firmware/apps/*))
APP_DIR = $(if $(filter $(APP),$(BUNDLED_APPS)),firmware/apps/$(APP),$(APP))

shell-quote = '$(subst ','\'',$(1))'
config-overrides = $(foreach name,$(sort $(filter CONFIG_%,$(.VARIABLES))),\
	$(if $(filter command,$(origin $(name))),$(call shell-quote,$(name)=$($(name)))))

define check-firmware-variables
$(foreach name,BOARD APP O,$(if $(filter 1,$(words $($(name)))),,\
	$(error $(name)='$($(name))' must be one word: make cannot handle spaces in paths)))
$(if $(filter $(BOARD),$(BOARDS)),,$(error there is no board '$(BOARD)'. The boards are: $(BOARDS)))
$(if $(wildcard $(APP_DIR)/*.c),,$(error APP=$(APP) is neither a directory with C files in it \
	nor a bundled app ($(BUNDLED_APPS))))
endef

CONFIGURE = $(PYTHON) -B firmware/scripts/configure.py --board $(BOARD) --output $(O)
FIRMWARE_MAKE = $(SUBMAKE) -f firmware/build.mk BOARD=$(BOARD) APP_DIR=$(APP_DIR) O=$(O) \
	OPT=$(call shell-quote,$(OPT)) BUILD=$(BUILD) BIN=$(BIN)

.PHONY: firmware run menuconfig defconfig firmware-config

all: firmware

firmware: firmware-config
	+@$(FIRMWARE_MAKE) image

run: firmware
	+@$(FIRMWARE_MAKE) run

firmware-config:
	$(check-firmware-variables)
	$(Q)$(CONFIGURE) $(addprefix --app-config ,$(wildcard $(APP_DIR)/app.config)) \
		generate $(config-overrides)

menuconfig defconfig:
	$(check-firmware-variables)
	$(Q)$(CONFIGURE) $@ $(config-overrides)

include firmware/lint.mk $(sort $(wildcard firmware/*/lint.mk))
