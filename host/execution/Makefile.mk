lib-srcs += $(addprefix host/execution/,blocks.c costs.c execution.c follower.c switches.c tasks.c)
