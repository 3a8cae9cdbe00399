lib-srcs += $(wildcard host/packets/*.c)
