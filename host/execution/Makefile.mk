lib-srcs += $(addprefix host/execution/,blocks.c costs.c execution.c follower.c tasks.c)
