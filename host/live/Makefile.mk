lib-srcs += $(wildcard host/live/*.c)
lib-ldlibs += -lserialport
