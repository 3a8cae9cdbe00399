fw-srcs-$(CONFIG_UART_CADENCE) += firmware/drivers/uart_cadence.c
fw-srcs-$(CONFIG_UART_CMSDK) += firmware/drivers/uart_cmsdk.c
fw-srcs-$(CONFIG_UART_NS16550) += firmware/drivers/uart_ns16550.c
fw-srcs-$(CONFIG_UART_PL011) += firmware/drivers/uart_pl011.c
fw-srcs-$(CONFIG_UART_STM32) += firmware/drivers/uart_stm32.c
fw-srcs-$(CONFIG_UART_STM32F4) += firmware/drivers/uart_stm32f4.c

fw-srcs-$(CONFIG_ARCH_ARMV7M) += firmware/drivers/timer_systick.c
fw-srcs-$(CONFIG_ARCH_ARMV8A) += firmware/drivers/timer_generic.c
fw-srcs-$(CONFIG_ARCH_RISCV) += firmware/drivers/timer_clint.c
fw-srcs-$(CONFIG_TIMER_A9_PRIVATE) += firmware/drivers/timer_a9_private.c
fw-srcs-$(CONFIG_TIMER_OMAP) += firmware/drivers/timer_omap.c

fw-srcs-$(CONFIG_ARCH_ARMV7M) += firmware/drivers/intc_nvic.c
fw-srcs-$(CONFIG_ARCH_RISCV) += firmware/drivers/intc_riscv.c
fw-srcs-$(CONFIG_INTC_GICV2) += firmware/drivers/intc_gicv2.c
fw-srcs-$(CONFIG_INTC_OMAP) += firmware/drivers/intc_omap.c

fw-traced-$(CONFIG_INSTRUMENT_PLATFORM) += firmware/drivers/uart_% firmware/drivers/timer_%
