# make FREERTOS=path/to/FreeRTOS-Kernel
FREERTOS ?= $(error set FREERTOS to the folder that holds the kernel's tasks.c)
O ?= build
MAIN := main.c

include ../../../firmware/trace/fwtrace.mk

PORT := $(FREERTOS)/portable/GCC/ARM_CM3
SOURCES := $(MAIN) board.c $(FWTRACE_SOURCES) $(PORT)/port.c \
	$(addprefix $(FREERTOS)/,tasks.c queue.c list.c event_groups.c portable/MemMang/heap_4.c)

# The same definitions must reach every file: the kernel's hooks are compiled from them.
FLAGS := -mcpu=cortex-m3 -mthumb -Os -g -Wall -ffunction-sections -fdata-sections \
	-I. -I$(FREERTOS)/include -I$(PORT) $(FWTRACE_INCLUDES) \
	-DFWTRACE_CONFIG_FILE='"trace_options.h"'

$(O)/firmware.elf: $(SOURCES) $(wildcard *.h $(FWTRACE_DIR)/*.h) link.ld
	@mkdir -p $(@D)
	arm-none-eabi-gcc $(FLAGS) $(CFLAGS) $(SOURCES) -nostartfiles -T link.ld \
		-Wl,--gc-sections,--build-id $(LDFLAGS) -o $@
