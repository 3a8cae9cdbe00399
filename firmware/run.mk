# Runs the image that firmware/build.mk made, on QEMU or on the virtual board.

RUNNER ?= $(if $(and $(board-qemu),$(if $(CONFIG_TRACE_ETM),,y)),qemu,vboard)
TIMEOUT ?= 60
ICOUNT ?= 6

# With -icount an instruction takes 2^ICOUNT ns, so a run is the same on any host at any load.
runner-qemu = $(or $(board-qemu),$(error QEMU has no machine for $(BOARD): use RUNNER=vboard)) \
	-display none -monitor none -nic none -serial stdio -icount shift=$(ICOUNT),sleep=off \
	-kernel $(O)/firmware.elf $(RUN_FLAGS)
runner-vboard = $(BIN)/fwtrace-vboard --board $(BOARD) \
	$(if $(CONFIG_TRACE_SWO),--save-swo $(O)/swo.bin) $(RUN_FLAGS) $(O)/firmware.elf

run: $(if $(filter vboard,$(RUNNER)),vboard)
	$(if $(filter qemu vboard,$(RUNNER)),,$(error RUNNER=$(RUNNER): choose qemu or vboard))
	@echo "  RUN     $(O)/firmware.elf ($(BOARD), $(RUNNER))"
	$(Q)firmware/scripts/run.sh $(O)/serial.log $(TIMEOUT) $(runner-$(RUNNER))

# The lock keeps runs that start together from building the same host objects at once.
.PHONY: vboard
vboard:
	+$(Q)mkdir -p $(BUILD) && \
		flock $(BUILD)/vboard.lock $(MAKE) -s -f Makefile $(BIN)/fwtrace-vboard
