/* The totals of a capture's trace sources. */
#pragma once

#include <stdio.h>

#include "model/instruction_trace.h"

void source_table_write(FILE *file, const struct trace_totals *totals);
/* As one JSON array, with no final newline, indented to be a member of an object. */
void source_table_write_json(FILE *file, const struct trace_totals *totals);
