/* What to say when a capture lacks what a view or a filter needs. */
#pragma once

#include "model/events.h"

#define HOW_TO_RECORD_TIME "CONFIG_TRACE_RING=y or CONFIG_TRACE_ETM=y records it"

/* For a view that needs the order of calls, when it is given a table of counts. */
int fail_without_order(const struct events *events, const char *needed_by);
/* For a view that needs time, when it is given calls without any. */
int fail_without_time(const struct events *events, const char *needed_by);
