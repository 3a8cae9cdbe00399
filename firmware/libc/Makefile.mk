fw-srcs-y += firmware/libc/syscalls.c \
	firmware/libc/$(if $(CONFIG_ARCH_ARMV8A)$(CONFIG_ARCH_RISCV),picolibc,newlib).c
