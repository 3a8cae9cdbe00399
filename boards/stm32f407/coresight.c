/* This chip has no trace buffer, so a start fails and says so. */
#include "coresight_port/etm.h"

const struct coresight_path board_trace_path = { .core = "cortex-m4" };
