/* Finds the image of a stage that no build ID identifies, from its notice and its first callees. */
#pragma once

#include "decode/records/resolver.h"

struct stage_candidate {
	struct mapping mapping; /* with the load offset that it would have */
	bool is_in_place;       /* its hook is at the logged address with no further offset */
	bool has_distances;     /* both distances of a version 2 notice are its own */
	uint64_t fits, misfits; /* callees that are the start of one of its functions, or not */
};

struct stage_match {
	const struct address_map *images;
	ARRAY(struct stage_candidate) candidates;
};

enum stage_verdict {
	STAGE_FOUND,
	STAGE_NO_EVIDENCE,
	STAGE_NONE_FITS,
	STAGE_TWO_FIT,
};

/* The load offset: the hook's logged address less its linked one. False if either is unknown. */
bool hook_offset(const struct image *image, uint64_t hook, uint64_t *offset);
bool is_function_entry(const struct image *image, uint64_t address);

/* These list the candidates, and return 0 or ERR_MEMORY. */
int stage_match_notice(struct stage_match *match, const struct image_notice *notice);
/* With no notice, they are the images that addresses alone cannot tell apart. */
int stage_match_bare(struct stage_match *match, uint64_t load_offset);

/* Give the run-time callee of each distinct arc. */
void stage_match_callee(struct stage_match *match, uint64_t callee);
/* Whether one candidate is so far ahead that more callees are not needed. */
bool stage_match_is_settled(const struct stage_match *match);
/* Sets the best candidate and the next best, or NULL. */
enum stage_verdict stage_match_verdict(const struct stage_match *match,
				       const struct stage_candidate *best[2]);
