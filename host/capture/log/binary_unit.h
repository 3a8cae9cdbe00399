/* Recognises a binary unit, in which RTT carries a block of the ring: docs/formats/blocks.md. */
#pragma once

#include "capture/log/syntax.h"

static inline bool starts_binary_unit(const char *bytes, size_t size)
{
	return size >= 2 && (uint8_t)bytes[1] == FWTRACE_WIRE_BINARY_SYNC_1;
}

/*
 * As syntax_parse(). The item is a wire line, good or bad, whose payload is binary: the four bytes
 * that describe the block, and then the block.
 */
enum syntax_result binary_unit_parse(const char *bytes, size_t size, bool at_end,
				     struct console_item *item);
