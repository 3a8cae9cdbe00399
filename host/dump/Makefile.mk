lib-srcs += $(wildcard host/dump/*.c)
