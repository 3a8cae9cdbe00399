#include "model/requirements.h"

int fail_without_order(const struct events *events, const char *needed_by)
{
	return diag_fail(
		events->diag, ERR_EMPTY,
		"%s: has only counts of calls, and %s needs their order; CONFIG_TRACE_RING=y, CONFIG_TRACE_TEXT=y or CONFIG_TRACE_ETM=y records it",
		events->capture, needed_by);
}

int fail_without_time(const struct events *events, const char *needed_by)
{
	return diag_fail(events->diag, ERR_EMPTY,
			 "%s: has calls without time, which %s needs; " HOW_TO_RECORD_TIME,
			 events->capture, needed_by);
}
