/* Joins the lines of hex dumps into buffers. Other text may stand between them. */
#pragma once

#include "base/util.h"
#include "capture/dispatcher.h"
#include "capture/log/hex_line.h"

/* An address that jumps further than this starts another buffer; a smaller jump is a gap. */
#define HEX_GAP_MAX 65536
/* How many bytes the '*' lines of one capture may stand for. */
#define HEX_REPEAT_MAX SMALLER_IF_FUZZING(256 << 20, 1 << 20)

struct hex_dump {
	struct dispatcher *dispatcher;
	uint64_t dumps;    /* found so far */
	uint64_t repeated; /* bytes that '*' lines have stood for */

	bool is_open;
	/* The open dump's last line. It is kept back because the next address tells its size. */
	struct hex_line last;
	/* A line that does not continue the open dump; accepted if the next line follows it. */
	struct hex_line candidate;
	uint64_t candidate_line_number; /* 0 if there is none */
	size_t line_size;               /* of the latest good line */
	bool after_star, after_text;
	uint64_t star_line_number;
	bool noted_star;
	uint64_t non_hex_steps; /* address steps that fit only an octal or decimal reading */

	enum hex_order order;
	bool order_is_fixed;
	/* Bytes that wait for a column of characters to show their order. */
	ARRAY(uint8_t) unordered;
	unsigned int group_size;
};

int hex_dump_line(struct hex_dump *dump, const char *text, uint64_t line_number);
/* Ends the open dump, if there is one. */
int hex_dump_end(struct hex_dump *dump);
void hex_dump_free(struct hex_dump *dump);
