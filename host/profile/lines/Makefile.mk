lib-srcs += $(addprefix host/profile/lines/,code_profile.c code_walk.c file_counts.c \
	line_profile.c tally.c)
