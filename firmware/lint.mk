# How clang-tidy sees target code: with the headers of a real board, and with tracing on.
# A fragment may set LINT_BOARD, or add to LINT_FLAGS, for its own files:
#   $(BUILD)/lint/tests/apps/NAME/%.tidy: LINT_BOARD = zynqmp

FIRMWARE_LINT := $(BUILD)/lint
LINT_BOARD = mps2-an385

lint-config = $(FIRMWARE_LINT)/config/$(1)
libc-headers = $(dir $(filter %/newlib.h %/picolibc.h,\
	$(shell $(1) -M -include newlib.h -x c /dev/null)))
lint-target-ARMV7M = --target=thumbv7m-none-eabi -fshort-enums \
	$(addprefix -isystem ,$(call libc-headers,arm-none-eabi-gcc))
lint-target-ARMV7A = --target=armv7a-none-eabi -fshort-enums \
	$(addprefix -isystem ,$(call libc-headers,arm-none-eabi-gcc))
lint-target-ARMV8A = --target=aarch64-none-elf \
	$(addprefix -isystem ,$(call libc-headers,aarch64-linux-gnu-gcc --specs=picolibc.specs))
lint-target-RISCV = --target=riscv64-unknown-elf \
	$(addprefix -isystem ,$(call libc-headers,riscv64-unknown-elf-gcc --specs=picolibc.specs))
board-arch = $(patsubst ARCH_%,%,$(filter ARCH_%,$(file <boards/$(1)/Kconfig)))

FIRMWARE_TIDY_FLAGS = $(lint-target-$(call board-arch,$(LINT_BOARD))) -std=gnu11 -Ifirmware \
	-include $(call lint-config,$(LINT_BOARD))/config.h $(LINT_FLAGS)

firmware-lint-roots := firmware boards tests/apps
$(firmware-lint-roots:%=$(FIRMWARE_LINT)/%/%.tidy): TIDY_FLAGS = $(FIRMWARE_TIDY_FLAGS)
$(foreach board,$(BOARDS),$(eval $(FIRMWARE_LINT)/boards/$(board)/%.tidy: LINT_BOARD = $(board)))
$(FIRMWARE_LINT)/firmware/arch/armv7a/%.tidy: LINT_BOARD = zynq7000
$(FIRMWARE_LINT)/firmware/arch/armv8a/%.tidy: LINT_BOARD = zynqmp
$(FIRMWARE_LINT)/firmware/arch/riscv/%.tidy: LINT_BOARD = riscv-virt
$(FIRMWARE_LINT)/firmware/drivers/intc_riscv.c.tidy: LINT_BOARD = riscv-virt
$(FIRMWARE_LINT)/firmware/drivers/timer_generic.c.tidy: LINT_BOARD = zynqmp
$(FIRMWARE_LINT)/firmware/libc/picolibc.c.tidy: LINT_BOARD = zynqmp

firmware-lint-sources := $(if $(goals-lint),$(shell find $(wildcard $(firmware-lint-roots)) -name '*.c'))
$(firmware-lint-sources:%=$(FIRMWARE_LINT)/%.tidy): \
	| $(foreach board,$(BOARDS),$(call lint-config,$(board))/config.h)

$(call lint-config,%)/config.h: Kconfig $(wildcard firmware/*/Kconfig boards/*/Kconfig)
	$(Q)$(PYTHON) -B firmware/scripts/configure.py --board $* --output $(@D) \
		--prefer TRACE --prefer TRACE_ETM generate
	@touch $@
