lib-srcs += $(wildcard host/capture/*.c)
lib-ldlibs += -linih
