lib-srcs += $(addprefix host/filter/,filter.c mirror.c nesting.c selection.c)
