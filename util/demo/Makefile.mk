# `make demo`: the main job from start to finish.

DEMO_DIR ?= $(BUILD)/demo

.PHONY: demo
demo:
	@util/setup/packages.sh host firmware pictures
	@$(SUBMAKE) gprof2dot tools
	@$(SUBMAKE) run APP=demo O=$(DEMO_DIR) CONFIG_TRACE=y
	@PATH="$(abspath $(BIN)):$$PATH:$(TOOL_DIR)/bin" util/demo/draw.sh $(DEMO_DIR)

# `make demo-etm`: hardware trace from start to finish, on the virtual board.

DEMO_ETM_BOARD = $(if $(filter command,$(origin BOARD)),$(BOARD),zynqmp)
DEMO_ETM_DIR ?= $(BUILD)/demo-etm

.PHONY: demo-etm
demo-etm:
	@util/setup/packages.sh host firmware pictures
	@$(SUBMAKE) tools
	@$(SUBMAKE) firmware APP=demo BOARD=$(DEMO_ETM_BOARD) O=$(DEMO_ETM_DIR) CONFIG_TRACE_ETM=y
	@$(SUBMAKE) run APP=demo BOARD=$(DEMO_ETM_BOARD) O=$(DEMO_ETM_DIR) CONFIG_TRACE_ETM=y \
		</dev/null >/dev/null
	@PATH="$(abspath $(BIN)):$$PATH" util/demo/etm.sh $(DEMO_ETM_DIR)

# `make demo-swo`: a profile of uninstrumented code on an STM32F4, from its SWO pin.

DEMO_SWO_DIR ?= $(BUILD)/demo-swo
swo-capture = -e $(DEMO_SWO_DIR)/firmware.elf $(DEMO_SWO_DIR)/swo.bin

.PHONY: demo-swo
demo-swo:
	@util/setup/packages.sh host firmware
	@$(SUBMAKE) tools
	@$(SUBMAKE) run BOARD=stm32f407 APP=stb-image OPT=-O2 STB_ROUNDS=4 O=$(DEMO_SWO_DIR) \
		CONFIG_TRACE_SWO=y </dev/null
	$(BIN)/fwtrace report --top 8 $(swo-capture)
	$(BIN)/fwtrace annotate --top 3 $(swo-capture)
	$(BIN)/fwtrace flame -o $(DEMO_SWO_DIR)/flame.svg $(swo-capture)
	$(BIN)/fwtrace html -o $(DEMO_SWO_DIR)/report.html $(swo-capture)

# `make demo-coreboot`: Debian's coreboot, traced through all four stages under QEMU.

COREBOOT_DIR ?= $(BUILD)/demo-coreboot

.PHONY: demo-coreboot
demo-coreboot:
	@util/setup/packages.sh host pictures coreboot
	@$(SUBMAKE) gprof2dot tools
	@source=$$(util/setup/debian-source.sh build/sources coreboot) && \
		util/demo/coreboot-boot.sh "$$source" $(COREBOOT_DIR) traced CONFIG_TRACE=y
	@PATH="$(abspath $(BIN)):$$PATH:$(TOOL_DIR)/bin" util/demo/coreboot-draw.sh $(COREBOOT_DIR)/traced

# `make demo-crash`: firmware faults, and its flight recorder says how it got there.

CRASH_DIR ?= $(BUILD)/demo-crash

.PHONY: demo-crash
demo-crash:
	@util/setup/packages.sh host firmware
	@$(SUBMAKE) tools
	@$(SUBMAKE) firmware APP=crash O=$(CRASH_DIR)
	@echo "  RUN     $(CRASH_DIR)/firmware.elf, which is meant to fault"
	@rm -f $(CRASH_DIR)/serial.log
	@$(SUBMAKE) run APP=crash O=$(CRASH_DIR) >$(CRASH_DIR)/run.txt 2>&1 || true
	@grep -qs '^firmware: fault' $(CRASH_DIR)/serial.log || { cat $(CRASH_DIR)/run.txt; exit 1; }
	$(BIN)/fwtrace tree -e $(CRASH_DIR)/firmware.elf --last 12 $(CRASH_DIR)/serial.log
	$(BIN)/fwtrace html -e $(CRASH_DIR)/firmware.elf -o $(CRASH_DIR)/report.html $(CRASH_DIR)/serial.log

# `make demo-autofdo`: profile a program by strobing, rebuild it with the profile, and compare.

AUTOFDO_DIR ?= $(BUILD)/demo-autofdo

.PHONY: demo-autofdo
demo-autofdo:
	@util/setup/packages.sh host firmware
	@$(SUBMAKE) tools
	+@PATH="$(abspath $(BIN)):$$PATH" MAKE="$(MAKE)" util/demo/autofdo.sh $(AUTOFDO_DIR)

$(BUILD)/lint/firmware/apps/stb-image/%.tidy: LINT_FLAGS += -idirafter /usr/include/stb -DROUNDS=1 \
	-Ifirmware/coresight -Ifirmware/trace
$(BUILD)/lint/util/demo/%.tidy: EXTRA_CPPFLAGS = -idirafter /usr/include/stb

# `make demo-rtos`: a product on Debian's copy of FreeRTOS, with a priority inversion and a leak.

RTOS_DIR ?= $(BUILD)/demo-rtos
rtos-capture = -e $(RTOS_DIR)/firmware.elf $(RTOS_DIR)/serial.log

.PHONY: demo-rtos
demo-rtos:
	@util/setup/packages.sh host firmware real
	@$(SUBMAKE) tools
	@source=$$(util/setup/debian-source.sh build/sources micropython trixie) && \
		$(MAKE) -s -C integrations/freertos/example O=$(abspath $(RTOS_DIR)) \
		FREERTOS="$$source/ports/cc3200/FreeRTOS/Source"
	@util/demo/rtos-run.sh $(RTOS_DIR)
	$(BIN)/fwtrace report --by task $(rtos-capture)
	$(BIN)/fwtrace timing $(rtos-capture)
	$(BIN)/fwtrace report --by object $(rtos-capture)
	$(BIN)/fwtrace timeline -o $(RTOS_DIR)/timeline.json $(rtos-capture)
	$(BIN)/fwtrace html --title "FreeRTOS on QEMU" -o $(RTOS_DIR)/report.html $(rtos-capture)
