lib-srcs += $(wildcard host/frames/*.c)
