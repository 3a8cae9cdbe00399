/* Compresses a dump on the target: docs/formats/dump.md. */
#pragma once

#include "coresight.h"

FWTRACE_BEGIN_C

#define CORESIGHT_COMPRESS_WINDOW  1024u /* a power of two */
#define CORESIGHT_COMPRESS_BUCKETS 96u
#define CORESIGHT_COMPRESS_WAYS    4u
#define CORESIGHT_COMPRESS_LINE    50u

/* All the RAM that compression needs, under 2 KiB. It is private, and need not be initialised. */
struct coresight_compressor {
	/* Called through here, so that firmware that does not compress links none of the code. */
	void (*write_data)(struct coresight *cs, struct fwtrace_frames *writer);
	struct coresight *cs;
	struct fwtrace_frames *writer;

	uint32_t offset;     /* in the capture, of the next byte to read */
	uint32_t block_end;  /* the offset at which reading pauses */
	uint32_t unreadable; /* bytes after `offset` that the sink failed to give */
	uint32_t id;         /* of the source that the formatter is sending */

	/* These count the block's bytes. Those from `literals` to `at` are waiting for a match. */
	uint32_t literals, at, end;
	uint32_t sent, line_size;

	/* The latest places at which four bytes had each hash, newest first. */
	uint16_t places[CORESIGHT_COMPRESS_BUCKETS][CORESIGHT_COMPRESS_WAYS];
	uint8_t window[CORESIGHT_COMPRESS_WINDOW];
	uint8_t line[CORESIGHT_COMPRESS_LINE];
};

/* Compresses the session's dumps from now on, except retained and legacy ones. */
void coresight_compress(struct coresight *cs, struct coresight_compressor *compressor);

FWTRACE_END_C
