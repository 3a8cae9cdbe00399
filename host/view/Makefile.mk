lib-srcs += $(addprefix host/view/,amount.c dress.c gmon.c graph.c info.c noisy.c report.c)
