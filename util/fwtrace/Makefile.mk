# Each cmd_NAME.c defines `const struct cli_command NAME_command`, and so becomes `fwtrace NAME`.

fwtrace-commands := $(sort $(patsubst util/fwtrace/cmd_%.c,%,$(wildcard util/fwtrace/cmd_*.c)))

$(BUILD)/generated/commands.inc: FORCE
	@mkdir -p $(@D)
	@for name in $(fwtrace-commands); do echo "COMMAND($$name)"; done >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
.PHONY: FORCE

$(BUILD)/obj/util/fwtrace/main.o $(BUILD)/lint/util/fwtrace/main.c.tidy: \
	$(BUILD)/generated/commands.inc

$(eval $(call host-program,$(BIN)/fwtrace,$(wildcard util/fwtrace/*.c) $(cli-srcs)))
tools: $(BIN)/fwtrace
