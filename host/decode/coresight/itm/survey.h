/* Reads the start of a buffer ahead of the decoder: which IDs are ITMs, and what each one sends. */
#pragma once

#include "base/util.h"
#include "decode/coresight/source.h"

struct buffer_survey {
	/* The buffer's sources, completed, and one more for each ID that had to be told apart. */
	ARRAY(struct trace_source) sources;
	bool found_itm, found_instructions;
};

/* Whether any source is an ITM, or may turn out to be one. */
bool buffer_may_hold_itm(const struct trace_buffer *buffer);

/* `skip` bytes come before the first frame. Returns 0 or ERR_MEMORY; free the sources either way.
 */
int itm_survey_buffer(const struct trace_buffer *buffer, enum framing framing, size_t skip,
		      const uint8_t *prefix, size_t size, struct buffer_survey *survey);
