lib-srcs += $(wildcard host/isa/*.c)
