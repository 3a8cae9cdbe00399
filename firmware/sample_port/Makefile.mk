include firmware/trace/fwtrace.mk

fw-srcs-$(CONFIG_TRACE_SAMPLE) += $(FWTRACE_SOURCES) firmware/trace_port/port.c \
	firmware/sample_port/port.c \
	firmware/sample_port/$(if $(CONFIG_SAMPLE_TIMER_SHARED),shared_timer.c,cmsdk_timer.c)
fw-untraced-y += firmware/sample_port/
