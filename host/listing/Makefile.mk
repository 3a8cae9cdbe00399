lib-srcs += $(wildcard host/listing/*.c)
lib-ldlibs += -lcapstone
