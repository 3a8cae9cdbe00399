/* The dump that SysRq-v prints with the OMAP3 kernel driver: hex between two marker lines. */
#pragma once

#include "capture/dispatcher.h"

#define SYSRQ_BEGIN_MARKER "ETB buffer begin"

struct sysrq_dump {
	struct dispatcher *dispatcher;
	uint32_t etmcr; /* from a trace_info that was taken while tracing; else 0 */
	uint64_t words; /* the length that the driver printed, in 32-bit words; else 0 */

	bool is_open;
	struct capture_buffer buffer;
	struct trace_source source;
	struct traced_core core;
	uint64_t digits;     /* so far, damaged ones included */
	uint64_t bytes_done; /* delivered, or reported as missing */
	int high_digit;      /* of the byte in progress; -1 if that is damaged */
};

/* Takes a line outside a dump, and notes the length or the ETMCR value if it gives one. */
void sysrq_dump_observe(struct sysrq_dump *dump, const char *text);

int sysrq_dump_begin(struct sysrq_dump *dump, uint64_t line_number);
/* Takes a line inside a dump; the end marker closes the dump. `text` may be changed. */
int sysrq_dump_line(struct sysrq_dump *dump, char *text, uint64_t line_number);
/* Ends a dump that has no end marker, if one is open. */
int sysrq_dump_cut(struct sysrq_dump *dump, uint64_t line_number);
