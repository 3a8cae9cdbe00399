/* Which image is running and at what offset, through the boots and stages of one log. */
#pragma once

#include "decode/records/resolver.h"

/* How well the callees logged for one image fit it. Each distinct arc counts once. */
struct fit {
	uint64_t at_entry, inside, outside;
	uint64_t first_misfit;
};

struct stages {
	struct events *events;
	struct resolver_images images;

	struct program *program; /* NULL until first needed */
	struct mapping mapping;  /* its image is NULL if the program has none */
	bool announced;
	struct announcement last;
	uint64_t first_hook; /* of a program that has no image */

	bool any_image_used;
	char wrong_image[DIAG_MESSAGE_SIZE]; /* the first complaint about a build ID */
	struct fit fits[CATALOG_PROGRAMS_MAX];
};

/* A link-time address, and the program that it is in. */
struct place {
	struct program *program;
	uint64_t address;
};

/* Returns 1 if addresses now resolve differently. */
int stages_announce(struct stages *stages, const struct announcement *announcement);
/* The same. */
bool stages_relocate(struct stages *stages, uint64_t offset);

int stages_current(struct stages *stages, struct program **program);
int stages_locate(struct stages *stages, uint64_t address, struct place *place);

/* Weighs a callee, as logged and as located, as evidence for or against the image. */
void stages_check_entry(struct stages *stages, uint64_t logged, struct place place);
int stages_finish(struct stages *stages);
