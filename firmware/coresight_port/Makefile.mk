fw-srcs-$(CONFIG_TRACE_ETM) += $(wildcard firmware/coresight_port/*.c)
fw-untraced-y += firmware/coresight_port/

# The function tracer's RTT writer, without the rest of it.
ifdef CONFIG_TRACE_ETM_RTT
fw-srcs-y += firmware/trace/fwtrace_rtt.c
fw-cflags-y += -DFWTRACE_RTT_LINES_ONLY=1 -DFWTRACE_RTT_SIZE=$(CONFIG_TRACE_ETM_RTT_SIZE)
endif

# The range is given in symbols, which only the linker can turn into addresses.
etm-range = $(subst ",,$(CONFIG_TRACE_ETM_RANGE_$(1)))
ifneq ($(call etm-range,START),)
$(if $(call etm-range,END),,$(error CONFIG_TRACE_ETM_RANGE_START needs CONFIG_TRACE_ETM_RANGE_END))
fw-ldflags-y += -Wl,--defsym=etm_range_start=$(call etm-range,START) \
	-Wl,--defsym=etm_range_end=$(call etm-range,END)
endif
