# The toolchain and the start-up code of each architecture.

ifeq ($(CONFIG_ARCH_ARMV7M),y)
CROSS_COMPILE ?= arm-none-eabi-
fw-arch-flags := -mcpu=$(CONFIG_CPU) -mthumb -mfloat-abi=soft
fw-srcs-y += firmware/arch/armv7m/start.S firmware/arch/armv7m/system.c
endif

ifeq ($(CONFIG_ARCH_ARMV7A),y)
CROSS_COMPILE ?= arm-none-eabi-
instruction-set := $(if $(CONFIG_THUMB),-mthumb,-marm)
# With the MMU off, all memory is strongly ordered and an unaligned access faults.
fw-arch-flags := -mcpu=$(CONFIG_CPU) $(instruction-set) -mfloat-abi=soft -mno-unaligned-access
fw-srcs-y += firmware/arch/armv7a/start.S firmware/arch/armv7a/system.c
# -mcpu would choose libraries that are Thumb even under -marm, and that make unaligned accesses.
fw-ldflags-y += $(foreach library,libc.a libgcc.a,\
	-L$(dir $(shell $(CROSS_COMPILE)gcc $(instruction-set) -print-file-name=$(library))))
endif

ifeq ($(CONFIG_ARCH_ARMV8A),y)
CROSS_COMPILE ?= aarch64-linux-gnu-
fw-arch-flags := -mcpu=$(CONFIG_CPU) --specs=picolibc.specs -mstrict-align -mno-outline-atomics \
	-fno-pie -fno-stack-protector -fno-asynchronous-unwind-tables -fno-unwind-tables
fw-srcs-y += firmware/arch/armv8a/start.S firmware/arch/armv8a/system.c firmware/arch/armv8a/mmu.c
# picolibc.specs turns the build ID off, but our linker flags come later and turn it on again.
fw-ldflags-y += -static -no-pie -Wl,-z,max-page-size=4096
endif

ifeq ($(CONFIG_ARCH_RISCV),y)
CROSS_COMPILE ?= riscv64-unknown-elf-
# Version 2.2 of the ISA includes the CSR instructions. Naming Zicsr would match no library.
fw-arch-flags := -march=$(CONFIG_CPU) -misa-spec=2.2 -mcmodel=medany --specs=picolibc.specs \
	-mabi=$(if $(filter rv32%,$(CONFIG_CPU)),ilp32,lp64) -msmall-data-limit=0
fw-srcs-y += firmware/arch/riscv/start.S firmware/arch/riscv/system.c
endif
