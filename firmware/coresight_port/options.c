#include "coresight_port/options.h"

#include "platform/compiler.h"

#define FLAG(name) (IS_ENABLED(CONFIG_TRACE_ETM_##name) ? CORESIGHT_##name : 0)

_Static_assert(CONFIG_TRACE_ETM_CONTEXT_ID_SIZE != 3, "a context ID has 0, 1, 2 or 4 bytes");
#ifdef CONFIG_TRACE_ETM_BUFFER_SIZE
_Static_assert(CONFIG_TRACE_ETM_BUFFER_SIZE % 0x1000 == 0,
	       "CONFIG_TRACE_ETM_BUFFER_SIZE is in hex, and a multiple of 0x1000");
#endif

/* The linker defines these if a range is configured. */
extern const char etm_range_start[], etm_range_end[];

static int select_strobing(MAYBE_UNUSED struct coresight *cs)
{
	int error = 0;

#ifdef CONFIG_TRACE_ETM_AUTOFDO
	error = coresight_select(cs, &coresight_autofdo, CONFIG_TRACE_ETM_PRESET);
#endif
#ifdef CONFIG_TRACE_ETM_WINDOW
	if (!error)
		error = coresight_set_parameter(cs, "window", CONFIG_TRACE_ETM_WINDOW);
	if (!error)
		error = coresight_set_parameter(cs, "period", CONFIG_TRACE_ETM_PERIOD);
#endif
	return error;
}

int etm_apply_options(struct coresight *cs)
{
	struct coresight_options *options = &cs->options;

	options->flags = FLAG(CYCLE_ACCURATE) | FLAG(TIMESTAMPS) | FLAG(BRANCH_BROADCAST) |
			 FLAG(RETURN_STACK) | FLAG(STOP_WHEN_FULL) | FLAG(UNFORMATTED);
	options->context_id_size = CONFIG_TRACE_ETM_CONTEXT_ID_SIZE;
#ifdef CONFIG_TRACE_ETM_CYCLE_THRESHOLD
	options->cycle_threshold = CONFIG_TRACE_ETM_CYCLE_THRESHOLD;
#endif
#if CONFIG_TRACE_ETM_PORT_SIZE >= 0
	options->flags |= CORESIGHT_SET_PORT_SIZE;
	options->port_size = CONFIG_TRACE_ETM_PORT_SIZE;
#endif
#ifdef CONFIG_TRACE_ETM_RANGE_END
	options->range_count = 1;
	options->ranges[0].start = (uintptr_t)etm_range_start;
	options->ranges[0].end = (uintptr_t)etm_range_end;
	options->ranges[0].exclude = IS_ENABLED(CONFIG_TRACE_ETM_RANGE_EXCLUDE);
#endif
	return select_strobing(cs);
}
