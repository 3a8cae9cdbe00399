fw-srcs-y += $(addprefix firmware/platform/,clock.c console.c cpu.c fault.c irq.c power.c \
	reg.c start.c tick.c)

fw-traced-$(CONFIG_INSTRUMENT_PLATFORM) += $(addprefix firmware/platform/,clock.c console.c tick.c)
