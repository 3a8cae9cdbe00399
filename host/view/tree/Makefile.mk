lib-srcs += $(addprefix host/view/tree/,rows.c tree.c writer.c)
