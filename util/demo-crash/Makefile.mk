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
