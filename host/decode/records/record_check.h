/* Text records and their notices have no checksum, so this checks them against the ELF's code. */
#pragma once

#include "decode/records/stages.h"

#define HANDLER_SITES 16

/* All zero is the state at the start of a log. */
struct record_check {
	/* The line of the notice whose hook no record has confirmed yet, or 0. */
	uint64_t hook_line, hook;
	unsigned int hook_tries;

	bool is_right_build; /* its ID matches, or some record's caller is a call site */
	uint64_t early_arcs; /* those with no call site that came before that was known */
	/* What is inlined in a handler may be logged with the handler's return address. */
	uint64_t handler_sites[HANDLER_SITES];
	size_t handler_site_count;
};

/* After a notice has changed the image or its load offset. */
void record_check_notice(struct record_check *check, const struct stages *stages,
			 const struct image_notice *notice);

/* These two take each new pair of logged addresses. The first returns 1 if it has mended the load
 * offset. */
int record_check_hook(struct record_check *check, struct stages *stages, uint64_t callee,
		      uint64_t caller);
bool record_check_doubts(struct record_check *check, struct stages *stages, uint64_t callee,
			 uint64_t caller);

int record_check_finish(const struct record_check *check, struct events *events);
