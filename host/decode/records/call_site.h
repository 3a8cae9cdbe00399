/* Judges from the code whether a logged return address can be one. */
#pragma once

#include "image/image.h"

enum call_site {
	CALL_SITE_UNKNOWN, /* no code, an unknown CPU, or a place that a program may return to
			      anyway */
	CALL_SITE_YES,     /* a call comes just before it */
	CALL_SITE_NO,
};

/* Addresses are link-time ones, and may have a Thumb bit. */
enum call_site call_site_before(struct image *image, uint64_t return_address);

/* Whether a call, and no mere jump, comes just before an address. */
enum call_site call_ends_at(const struct image *image, uint64_t return_address);

/*
 * Whether a function may be entered by an exception, and so have any return address: it has an
 * exception return, or never returns.
 */
bool may_be_handler(const struct image *image, const struct symbol *function);
