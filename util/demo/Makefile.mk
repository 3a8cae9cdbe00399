# `make demo`: the main job from start to finish.

DEMO_DIR ?= $(BUILD)/demo

.PHONY: demo
demo:
	@util/setup/packages.sh host firmware pictures
	@$(SUBMAKE) gprof2dot tools
	@$(SUBMAKE) run APP=demo O=$(DEMO_DIR) CONFIG_TRACE=y
	@PATH="$(abspath $(BIN)):$$PATH:$(TOOL_DIR)/bin" util/demo/draw.sh $(DEMO_DIR)
