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
	@PATH="$(abspath $(BIN)):$$PATH" util/demo-etm/show.sh $(DEMO_ETM_DIR)
