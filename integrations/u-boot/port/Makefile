ccflags-y += -DFWTRACE_CONFIG_FILE=\"../options.h\"

obj-y += port.o
obj-y += $(patsubst $(srctree)/$(src)/%.c,%.o,$(wildcard $(srctree)/$(src)/runtime/*.c))
