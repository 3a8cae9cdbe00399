lib-srcs += $(addprefix host/base/,diag.c input.c output.c quote.c text.c)
