/* Takes a stopped capture out of its buffer. */
#include "coresight_buffer.h"

static void read_memory(struct coresight *cs, uint8_t *bytes, size_t size)
{
	/* Volatile also keeps the compiler from calling memcpy(). */
	const volatile uint8_t *buffer = cs->path->buffer;
	size_t position = cs->capture.position;

	while (size--) {
		*bytes++ = buffer[position++];
		if (position == cs->capture.capacity)
			position = 0;
	}
	cs->capture.position = position;
}

static int read_port(struct coresight *cs, uint8_t *bytes, size_t size)
{
	int error = 0;

	coresight_enter(cs, &cs->path->sink);
	for (size_t at = 0; at < size; at += 4) {
		uint32_t word = coresight_get(cs, BUF_RRD);

		/* All ones means "no data". A formatter frame cannot contain that word. */
		if (word == UINT32_MAX && !(cs->capture.flags & CORESIGHT_UNFORMATTED))
			error = coresight_fail(cs, CORESIGHT_ERR_BAD_READ, NULL);
		for (unsigned int n = 0; n < 4; n++)
			bytes[at + n] = (uint8_t)(word >> 8 * n);
	}
	coresight_leave(cs);
	return error;
}

int coresight_read(struct coresight *cs, uint8_t *bytes, size_t size)
{
	bool in_memory = cs->state == CORESIGHT_STOPPED && cs->path->sink.driver->in_memory;

	if (cs->state != CORESIGHT_STOPPED || size > cs->capture.size || (!in_memory && size % 4)) {
		coresight_begin(cs);
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT, "no such part of a capture");
	}
	cs->capture.size -= size;
	if (!in_memory)
		return read_port(cs, bytes, size);
	read_memory(cs, bytes, size);
	return 0;
}
