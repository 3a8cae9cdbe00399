lib-srcs += $(addprefix host/execution/,blocks.c costs.c execution.c follower.c laps.c learning.c \
	settling.c switches.c tasks.c)
