fw-srcs-$(CONFIG_TRACE) += firmware/trace_port/port.c
fw-untraced-y += firmware/trace_port/
fw-cflags-y += -DFWTRACE_CONFIG_FILE=\"../trace_port/option_defaults.h\"
