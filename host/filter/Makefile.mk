lib-srcs += $(addprefix host/filter/,filter.c lacking.c mirror.c nesting.c outcome.c selection.c \
	stretch.c verdicts.c)
