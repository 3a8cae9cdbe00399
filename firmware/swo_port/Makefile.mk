fw-srcs-$(CONFIG_TRACE_SWO) += firmware/swo_port/swo.c \
	$(addprefix firmware/trace/,fwtrace_itm.c fwtrace_swo.c fwtrace_swo_chips.c)
fw-untraced-y += firmware/swo_port/
fw-cflags-firmware/swo_port/ := -DSWO_CHIP=fwtrace_swo_$(CONFIG_SWO_CHIP)
