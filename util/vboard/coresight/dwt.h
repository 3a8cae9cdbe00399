/* What a Cortex-M core tells its DWT. Each function does nothing on a board without one. */
#pragma once

#include "vboard/coresight/system.h"

#define DWT_COMPARATORS 4

enum dwt_exception_action {
	DWT_ENTERED = 1,
	DWT_LEFT,
	DWT_RETURNED_TO,
};

/* The data addresses that a comparator traces. `size` is 0 if there are none. */
struct dwt_range {
	uint32_t base, size;
};

/* Whether DEMCR.TRCENA powers the DWT and the ITM. */
bool dwt_is_powered(const struct coresight *system);
/* Brings the DWT and the ITM up to the core's time. Returns the cycles until the next sample. */
uint64_t dwt_update(struct coresight *system);
void dwt_exception(struct coresight *system, unsigned int number, enum dwt_exception_action action);

struct dwt_range dwt_watched_range(const struct coresight *system, unsigned int comparator);

struct dwt_access {
	uint32_t pc, address, value;
	unsigned int size;
	bool is_write;
};

void dwt_access(struct coresight *system, const struct dwt_access *access);
