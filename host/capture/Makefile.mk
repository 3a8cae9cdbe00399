lib-srcs += $(wildcard host/capture/*.c host/capture/*/*.c)
lib-ldlibs += -linih
