/* Tracks which image is running and its load offset, through the boots and stages of one log. */
#pragma once

#include "decode/records/stage_match.h"

/* Where the logged callees lie in one image. Each distinct arc counts once. */
struct callee_stats {
	uint64_t at_entry, inside, outside; /* a function's start; elsewhere in one; in none */
	uint64_t first_mismatch; /* the first callee that was no function's start, as logged */
};

struct stages {
	struct events *events;
	struct resolver_images images;

	struct program *program; /* NULL until first needed */
	struct mapping mapping;  /* its image is NULL if the program has none */
	bool has_notice;
	struct image_notice last_notice;
	uint64_t first_hook;     /* the hook address in the program's first notice */
	uint64_t printed_offset; /* the last load offset that a boot loader printed */

	/* The running stage's image is yet to be chosen from the candidates in `match`. */
	bool undecided;
	struct stage_match match;

	bool any_image_used;
	char mismatch[DIAG_MESSAGE_SIZE]; /* about the first stage that no image fits, or "" */
	struct callee_stats callee_stats[CATALOG_PROGRAMS_MAX]; /* by program ID */
};

/* A link-time address, and the program that it is in. */
struct program_address {
	struct program *program;
	uint64_t address;
};

void stages_init(struct stages *stages, struct events *events, struct resolver_images images);
void stages_free(struct stages *stages);

/* At an undecided stage's first record. Returns 1 if `match` should be given its callees. */
int stages_want_callees(struct stages *stages);
/* Chooses the image from what `match` has been given. Fails if two fit. */
int stages_decide(struct stages *stages);

/* These two return 1, or true, if addresses now resolve differently. */
int stages_apply_notice(struct stages *stages, const struct image_notice *notice);
bool stages_set_load_offset(struct stages *stages, uint64_t offset);

int stages_current(struct stages *stages, struct program **program);
int stages_locate(struct stages *stages, uint64_t address, struct program_address *linked);

/* Counts a callee, given as logged and as located, towards the check in stages_finish(). */
void stages_count_callee(struct stages *stages, uint64_t logged, struct program_address linked);
/* Fails if an image cannot be the one that ran, and notes partial mismatches. */
int stages_finish(struct stages *stages);
