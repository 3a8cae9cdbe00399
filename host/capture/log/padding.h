/*
 * A bare %p prints no leading zeros. In a log that has them, a short address is one that has lost
 * a digit. The records around it tell the two apart.
 */
#pragma once

#include "capture/log/console.h"

enum padding {
	PADDING_UNKNOWN,
	PADDING_ZEROS,
	PADDING_NONE,
};

/* Updates `*padding` if the first few records in these bytes show it. */
void padding_observe(enum padding *padding, const char *bytes, size_t size);

/* Whether the record, with which the bytes start, has all its digits. */
bool padding_accepts(enum padding *padding, const struct call_record *record, const char *bytes,
		     size_t size);
