lib-srcs += $(addprefix host/view/autofdo/,gcc.c llvm.c ranges.c samples.c)
