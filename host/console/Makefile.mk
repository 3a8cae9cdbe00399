lib-srcs += $(addprefix host/console/,console.c frames.c syntax.c)
