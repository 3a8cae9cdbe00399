# A project as a vendor's tool would generate it, with the lines for fwtrace marked.

TARGET = blinky
BUILD_DIR = build
PREFIX = arm-none-eabi-
CC = $(PREFIX)gcc

C_SOURCES = Core/Src/main.c Core/Src/filter.c Core/Src/usart.c Core/Src/stm32h7xx_it.c \
	Core/Src/system_stm32h7xx.c
ASM_SOURCES = Core/Startup/startup_stm32h743xx.s
C_INCLUDES = -ICore/Inc
C_DEFS =
MCU = -mcpu=cortex-m7 -mthumb -mfpu=fpv5-d16 -mfloat-abi=hard

# fwtrace begin
FWTRACE_ROOT ?= ../../firmware
include $(FWTRACE_ROOT)/trace/fwtrace.mk
include $(FWTRACE_ROOT)/coresight/sources.mk

TRACED = main.o filter.o stm32h7xx_it.o
C_SOURCES += Core/Src/tracing.c $(FWTRACE_SOURCES) $(CORESIGHT_SOURCES)
C_INCLUDES += $(FWTRACE_INCLUDES) $(CORESIGHT_INCLUDES)
# The clock is TIM2's counter.
C_DEFS += -DCONFIG_TRACE=1 -DCONFIG_TRACE_RING=1 \
	-DCONFIG_TRACE_CLOCK_TIMER=1 -DCONFIG_TRACE_CLOCK_ADDRESS=0x40000024
$(addprefix $(BUILD_DIR)/,$(TRACED)): CFLAGS += $(FWTRACE_INSTRUMENT) \
	-finstrument-functions-exclude-file-list=cmsis_,core_cm
# fwtrace end

CFLAGS += $(MCU) $(C_DEFS) $(C_INCLUDES) -Og -g -Wall -Wextra -Werror -fdata-sections \
	-ffunction-sections -MMD -MP
LDFLAGS = $(MCU) -nostdlib -TSTM32H743ZITx_FLASH.ld -lgcc -Wl,--gc-sections

OBJECTS = $(addprefix $(BUILD_DIR)/,$(notdir $(C_SOURCES:.c=.o) $(ASM_SOURCES:.s=.o)))
vpath %.c $(sort $(dir $(C_SOURCES)))
vpath %.s $(sort $(dir $(ASM_SOURCES)))

all: $(BUILD_DIR)/$(TARGET).elf

$(BUILD_DIR)/%.o: %.c Makefile | $(BUILD_DIR)
	$(CC) -c $(CFLAGS) $< -o $@

$(BUILD_DIR)/%.o: %.s Makefile | $(BUILD_DIR)
	$(CC) -c $(MCU) -g $< -o $@

$(BUILD_DIR)/$(TARGET).elf: $(OBJECTS) STM32H743ZITx_FLASH.ld
	$(CC) $(OBJECTS) $(LDFLAGS) -o $@

$(BUILD_DIR):
	mkdir -p $@

clean:
	rm -rf $(BUILD_DIR)

.PHONY: all clean

-include $(wildcard $(BUILD_DIR)/*.d)
