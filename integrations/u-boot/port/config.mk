# A hook may send to the UART, so none may run while a serial driver is setting it up. The
# standalone examples are linked without the hooks.
ifeq ($(CONFIG_FWTRACE)$(CONFIG_SPL_BUILD),y)
PLATFORM_CPPFLAGS += -finstrument-functions \
	-finstrument-functions-exclude-file-list=drivers/serial/,debug_uart.h,examples/
endif
