fw-srcs-$(CONFIG_TRACE) += firmware/trace_port/port.c
fw-untraced-y += firmware/trace_port/
