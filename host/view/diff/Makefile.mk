lib-srcs += $(addprefix host/view/diff/,comparison.c diff.c)
