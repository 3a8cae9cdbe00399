lib-srcs += $(wildcard host/flow/*.c)
