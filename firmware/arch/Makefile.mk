# The toolchain and the start-up code of each architecture.

ifeq ($(CONFIG_ARCH_ARMV7M),y)
CROSS_COMPILE ?= arm-none-eabi-
fw-arch-flags := -mcpu=$(CONFIG_CPU) -mthumb -mfloat-abi=soft
fw-srcs-y += firmware/arch/armv7m/start.S firmware/arch/armv7m/system.c
endif
