/* The timer interrupt behind CONFIG_TRACE_ETM_CONTINUOUS and CONFIG_TRACE_ETM_DUMP_ON_HANG. */
#pragma once

void etm_poll_start(void);
void etm_poll_stop(void);
/* The time that a dump took is no sign of a hang. */
void etm_poll_after_dump(void);
