/*
 * Turns the addresses that a function tracer logs into functions and calls. It knows which
 * image is running and where, and notices when the user's image is not that one.
 */
#pragma once

#include "image/address_map.h"
#include "model/events.h"

/* The contents of a start, moved or running notice. */
struct image_notice {
	struct build_id build_id; /* may be empty, or only the start of the ID */
	uint64_t hook;            /* the run-time address of __cyg_profile_func_enter */
	/*
	 * From version 2: the addresses of FWTRACE_WIRE_CODE_SYMBOL and FWTRACE_WIRE_DATA_SYMBOL
	 * less the hook's, modulo 2^32, with any Thumb bits. They tell apart images that have no
	 * build ID.
	 */
	bool has_distances;
	uint32_t code_distance, data_distance;
	unsigned int pointer_size;
	bool big_endian;
	bool has_checksum;
	bool is_start; /* the image has just started; false if it was already running */
	uint64_t line; /* of the log */
};

struct resolver_images {
	const struct address_map *given; /* may be empty, or NULL */
	/* If none is given, a stage uses the one of these that has its build ID. May be NULL. */
	const struct address_map *spare;
};

struct call_run;
struct resolver;

/* One resolver serves one capture. */
int resolver_new(struct events *events, struct resolver_images images, struct resolver **resolver);
void resolver_free(struct resolver *resolver);
struct stages *resolver_stages(struct resolver *resolver);

/* A repeated notice costs little and changes nothing. */
int resolver_apply_notice(struct resolver *resolver, const struct image_notice *notice);
/* Sets a load offset that a boot loader printed. A notice, or the user's @OFFSET, overrides it. */
void resolver_set_load_offset(struct resolver *resolver, uint64_t offset);

/* The arguments of __cyg_profile_func_enter, as logged. Give records in the order of the log. */
int resolver_call(struct resolver *resolver, uint64_t callee, uint64_t caller,
		  const struct call **call);

#define RESOLVER_IN_DOUBT 1
/* The same for a record with no checksum: RESOLVER_IN_DOUBT if its caller is no call site. */
int resolver_text_call(struct resolver *resolver, uint64_t callee, uint64_t caller,
		       const struct call **call);
/*
 * Sets `calls[i]` for a run's records from `first` on, for as long as each is the same call as an
 * earlier text record. Returns the index of the first that is not known so.
 */
size_t resolver_known_calls(struct resolver *resolver, const struct call_run *run, size_t first,
			    const struct call **calls);
bool resolver_has_text_records(const struct resolver *resolver);
/* False if there is an image, and no image has code at this run-time address. */
bool resolver_may_be_caller(struct resolver *resolver, uint64_t address);
/* At the end of the log: reports the doubts about its first records. */
int resolver_report_doubts(struct resolver *resolver);

/* The function that holds a run-time address, and the line there. `line` may be NULL. */
int resolver_function(struct resolver *resolver, uint64_t address, struct function **function,
		      struct source_line *line);

/* The same for the call before a return address. The function is NULL if there may be no call. */
int resolver_caller(struct resolver *resolver, uint64_t return_address, struct function **function,
		    struct source_line *line);

/* The image that is running; its `image` member is NULL if the user gave none for it. */
int resolver_program(struct resolver *resolver, struct program **program);

/* Fails if the images cannot be the ones that ran. Notes partial mismatches and guessed callers. */
int resolver_finish(struct resolver *resolver);
