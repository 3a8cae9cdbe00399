fw-srcs-y += firmware/libc/system.c firmware/libc/$(if $(CONFIG_ARCH_ARMV8A),picolibc,newlib).c
