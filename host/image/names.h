/* What to call a function. Strings live as long as the image. */
#pragma once

#include "image/image.h"

struct function_names {
	/* `brief`, unless another function of the image has that too: then `full`. */
	const char *label;
	/* Demangled, without parameters, and with long template arguments as "<...>". */
	const char *brief;
	/* With both. Functions that still agree are numbered, as in "name #2". */
	const char *full;
	/* The same in another build: `full`, or for a numbered function its symbol. */
	const char *identity;
};

/*
 * `key` is a symbol without a compiler's suffix, or a scope's signature. One that needs no
 * demangling is used as it is, so it must outlive the result. False if memory ran out.
 */
bool image_function_names(struct image *image, const char *key, struct function_names *names);

/* The functions that have one address: after identical code folding, or in overlays. */
struct shared_functions {
	const char *label; /* "a or b" */
	size_t count;
	struct shared_function {
		const char *key;
		struct function_names names;
	} items[];
};

/* NULL if the code is of one function, which may have aliases. */
const struct shared_functions *image_shared_functions(struct image *image,
						      const struct symbol *function);
