/* A running board's memory, as a debug probe reaches it. */
#pragma once

#include "base/diag.h"

/* The most words that one call of `read` is asked for. */
#define TARGET_READ_MAX 256

/*
 * Each function fails with a message that names the address: ERR_IO if the connection is lost, and
 * ERR_FORMAT if the access itself failed. After any other error, the target must not be used again.
 */
struct target {
	const char *name; /* for messages */
	struct diag *diag;
	bool big_endian;

	/* With `repeats`, every word comes from the same address. */
	int (*read)(struct target *target, uint64_t address, uint32_t *words, size_t count,
		    bool repeats);
	int (*write)(struct target *target, uint64_t address, uint32_t value);
};

static inline int target_read_word(struct target *target, uint64_t address, uint32_t *value)
{
	return target->read(target, address, value, 1, false);
}

/* Any size, at any alignment. It reads the whole words that hold the bytes. */
int target_read_bytes(struct target *target, uint64_t address, void *bytes, size_t size);
/* Sets these bits in a register, unless they are set already. */
int target_set_bits(struct target *target, uint64_t address, uint32_t bits);

/* A failure whose message starts with the target's name. */
#define target_fail(target, code, format, ...) \
	diag_fail((target)->diag, code, "%s: " format, (target)->name, ##__VA_ARGS__)
#define target_note(target, format, ...) \
	diag_note((target)->diag, "%s: " format, (target)->name, ##__VA_ARGS__)
