/* A CoreSight buffer as a capture delivers it: a description, then bytes and gaps. */
#pragma once

#include "decode/coresight/source.h"
#include "image/address_map.h"

#define BUFFER_SIZE_UNKNOWN UINT64_MAX

/* Memory that was saved with the trace. */
struct memory_dump {
	uint64_t address, size;
	const uint8_t *bytes;
	const char *space; /* as snapshots name it, such as "S" or "EL2"; "" for all */
};

/* The core that a source traces: trace_source.user points to this, or is NULL. */
struct traced_core {
	const char *type; /* such as "Cortex-A53"; may be NULL */
	const struct memory_dump *dumps;
	size_t dump_count;
};

#define DUMP_REGISTERS_MAX 16

enum dump_crash {
	DUMP_NO_CRASH,
	DUMP_FAULT,
	DUMP_HANG,
};

struct dump_register {
	char name[16];
	uint64_t value;
};

/* What our firmware's dump says about the run: docs/formats/dump.md. */
struct dump_facts {
	uint32_t number;      /* in its boot, from 1 */
	bool follows;         /* nothing else ran between the dump before and this one's trace */
	uint64_t drain, poll; /* run-time addresses of functions, or 0 */

	enum dump_crash crash; /* what ended the trace */
	char reason[64];       /* may be empty */
	struct dump_register registers[DUMP_REGISTERS_MAX];
	size_t register_count;
};

/* NULL if the dump does not give it. */
static inline const struct dump_register *dump_facts_pc(const struct dump_facts *dump)
{
	for (size_t i = 0; i < dump->register_count; i++)
		if (!strcmp(dump->registers[i].name, "pc"))
			return &dump->registers[i];
	return NULL;
}

/* A reader of captures zeroes the members that it does not know, except `size`. */
struct capture_buffer {
	/* With no sources, the user's options describe it. */
	struct trace_buffer trace;
	uint64_t size;   /* with the bytes that are missing; or BUFFER_SIZE_UNKNOWN */
	uint64_t origin; /* what listings add to its offsets: perf counts them in its ring buffer */
	uint64_t line;   /* where it starts in a log */

	bool states_registers; /* the capture recorded them, as opposed to assuming defaults */

	bool wrapped; /* older trace was overwritten */
	bool filled;  /* tracing stopped because the buffer was full */
	struct dump_facts dump;

	/* The image that ran, and its load offset. */
	struct build_id build_id;
	uint64_t load_offset;

	/*
	 * Where the user's images lie; never NULL for a sink. capture_read() works it out from
	 * the two fields above unless the reader has done so.
	 */
	const struct address_map *images;
	/* For captures of several processes; use capture_buffer_images(). */
	const struct address_map *(*process_images)(void *ctx, const struct trace_source *source,
						    const struct core_context *context);
	void *ctx;
};

enum buffer_gap {
	BUFFER_GAP_DAMAGED, /* `missing` bytes are lost here */
	BUFFER_GAP_WRAPPED, /* what follows does not continue what came before */
};

/*
 * Buffers never overlap in time. The description stays valid, at the same address, until end()
 * has returned. A negative return stops the reading, and then end() is not called.
 */
struct buffer_sink {
	int (*begin)(void *ctx, const struct capture_buffer *buffer);
	int (*data)(void *ctx, const uint8_t *bytes, size_t size);
	int (*gap)(void *ctx, enum buffer_gap kind, uint64_t missing);
	int (*end)(void *ctx);
	void *ctx;
};

/* The images, for symbols, while a source runs in a context. Valid until the buffer ends. */
static inline const struct address_map *capture_buffer_images(const struct capture_buffer *buffer,
							      const struct trace_source *source,
							      const struct core_context *context)
{
	return buffer->process_images ? buffer->process_images(buffer->ctx, source, context) :
					buffer->images;
}
