lib-srcs += $(addprefix host/calls/,catalog.c demangle.c events.c stacks.c)
lib-ldlibs += -liberty
