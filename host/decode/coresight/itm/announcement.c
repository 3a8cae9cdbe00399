#include "decode/coresight/itm/announcement.h"

#define LENGTH(head) ((head)&FWTRACE_WIRE_SWO_LENGTH_MASK)

static bool is_head(uint32_t word)
{
	return word - LENGTH(word) == FWTRACE_WIRE_SWO_MAGIC &&
	       LENGTH(word) >= FWTRACE_WIRE_SWO_WORDS;
}

bool announcement_feed(struct announcement_reader *reader, unsigned int port, size_t size,
		       uint32_t word)
{
	if (port != FWTRACE_WIRE_SWO_PORT || size != sizeof(word))
		return false;
	if (is_head(word)) {
		reader->count = reader->sum = 0;
	} else if (!reader->count) {
		return false;
	} else if (reader->count == LENGTH(reader->words[FWTRACE_WIRE_SWO_HEAD])) {
		reader->count = 0;
		return word == reader->sum;
	}
	if (reader->count < FWTRACE_WIRE_SWO_WORDS)
		reader->words[reader->count] = word;
	reader->count++;
	reader->sum = reader->sum * FWTRACE_WIRE_SWO_SUM_MULTIPLIER + word;
	return false;
}
