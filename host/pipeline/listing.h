/* Decodes a capture into a listing. */
#pragma once

#include "decode/coresight/capture_decode.h"
#include "view/listing/line_writer.h"

/*
 * The sink writes its lines to `writer`, which is flushed whenever a live input waits, and before
 * the losses are reported. Fails, with the reason, if there was nothing to list. Free the summary
 * even then.
 */
int listing_run(const char *path, const struct capture_options *options,
		const struct decode_sink *sink, struct line_writer *writer,
		struct capture_summary *summary);
