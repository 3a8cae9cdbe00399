/* The state that a core runs in, as far as trace tells it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum security_state {
	SECURITY_SECURE,
	SECURITY_NON_SECURE,
	SECURITY_ROOT,
	SECURITY_REALM,
};

struct core_context {
	uint32_t context_id, vmid;
	uint8_t security;
	uint8_t exception_level; /* ETMv3 and PTM only tell Hyp mode, which is level 2 */
	bool aarch64;
	bool has_exception_level, has_context_id, has_vmid;
	uint8_t unused[2]; /* zero, so that contexts compare as bytes */
};
