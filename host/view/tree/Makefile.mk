lib-srcs += $(addprefix host/view/tree/,crash_rows.c rows.c tree.c writer.c)
