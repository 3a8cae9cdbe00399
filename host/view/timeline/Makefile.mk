lib-srcs += $(addprefix host/view/timeline/,timeline.c trace_events.c)
