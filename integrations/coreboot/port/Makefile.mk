ifeq ($(CONFIG_TRACE),y)

fwtrace-dir := src/drivers/fwtrace
fwtrace-sources := port.c $(patsubst $(fwtrace-dir)/%,%,$(wildcard $(fwtrace-dir)/runtime/*.c))

# -p is -pg, except that GCC allows it beside -fomit-frame-pointer.
fwtrace-hooks := -p -mfentry -minstrument-return=call

# GCC for some bare-metal targets loads a counter's address before the hook, over an argument.
ifneq ($(shell echo 'void f(void) {}' | $(CC_ramstage) $(CFLAGS_x86_32) -fno-pie $(fwtrace-hooks) \
	-x c -S -o - - | grep 'LP0'),)
$(error CONFIG_TRACE: this GCC's -p overwrites a register; set CONFIG_ANY_TOOLCHAIN=y to use Linux's)
endif

# The console works a byte at a time, so its calls would outnumber all others. Its time stays with
# printk().
fwtrace-untraced := drivers/uart/% console/console.o console/vtxprintf.o lib/cbmem_console.o

define fwtrace-stage
$(1)-y += $(fwtrace-sources)
$(1)-c-ccopts += -DTRACED_STAGE -DFWTRACE_CONFIG_FILE=\"../options.h\"
$(obj)/$(1)/%.o: CFLAGS_$(1) += $$(if $$(filter $(fwtrace-untraced:%=$(obj)/$(1)/%),$$@),,$(fwtrace-hooks))
endef

fwtrace-stages := postcar ramstage
ifeq ($(CONFIG_TRACE_BEFORE_RAM),y)
fwtrace-stages += romstage $(if $(filter y,$(CONFIG_BOOTBLOCK_CONSOLE)),bootblock)
endif
$(foreach stage,$(fwtrace-stages),$(eval $(call fwtrace-stage,$(stage))))

endif
