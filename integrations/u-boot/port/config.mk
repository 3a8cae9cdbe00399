# A hook may send to the UART, so none may run while a serial driver is setting it up. The
# standalone examples are linked without the hooks. Newer trees call SPL and TPL together XPL.
ifeq ($(CONFIG_FWTRACE)$(CONFIG_SPL_BUILD)$(CONFIG_XPL_BUILD),y)
PLATFORM_CPPFLAGS += -finstrument-functions \
	-finstrument-functions-exclude-file-list=drivers/serial/,debug_uart.h,examples/

# With hooks this is not inlined, so a call that it rules out stays in, and does not link.
PLATFORM_CPPFLAGS += -finstrument-functions-exclude-function-list=lmb_should_notify
endif
