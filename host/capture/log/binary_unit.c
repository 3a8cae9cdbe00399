#include "capture/log/binary_unit.h"

#include "base/util.h"

#define HEAD_SIZE  FWTRACE_WIRE_BINARY_HEAD_SIZE
#define TAIL_SIZE  FWTRACE_WIRE_BINARY_TAIL_SIZE
#define PREFACE_AT (HEAD_SIZE - FWTRACE_WIRE_BINARY_PREFACE_SIZE)

static const uint8_t sync_bytes[] = { FWTRACE_WIRE_PREFIX, FWTRACE_WIRE_BINARY_SYNC_1,
				      FWTRACE_WIRE_BINARY_SYNC_2 };

static bool has_right_sums(const uint8_t *unit, size_t size)
{
	bool big_endian = unit[PREFACE_AT] & FWTRACE_WIRE_BLOCK_BIG_ENDIAN;
	const uint8_t *tail = unit + size - TAIL_SIZE;
	uint32_t sum = 0, sum_of_sums = 0;

	for (; unit < tail; unit += 4) {
		sum += read_uint(unit, 4, big_endian);
		sum_of_sums += sum;
	}
	return sum == read_uint(tail, 4, big_endian) &&
	       sum_of_sums == read_uint(tail + 4, 4, big_endian);
}

enum syntax_result binary_unit_parse(const char *bytes, size_t size, bool at_end,
				     struct console_item *item)
{
	const uint8_t *unit = (const uint8_t *)bytes;

	if (memcmp(unit, sync_bytes, MIN(size, sizeof(sync_bytes))) != 0)
		return SYNTAX_TEXT;
	if (size < HEAD_SIZE)
		return at_end ? SYNTAX_TEXT : SYNTAX_NEED_MORE;

	size_t block_size = read_le16(unit + 6), whole = HEAD_SIZE + block_size + TAIL_SIZE;
	/* The readers of other streams have room for only CONSOLE_PAYLOAD_MAX bytes. */
	bool is_possible = bytes[3] == FWTRACE_WIRE_STREAM_BLOCK && whole <= ITEM_SIZE_MAX &&
			   block_size % 4 == 0;

	if (is_possible && size < whole && !at_end)
		return SYNTAX_NEED_MORE;
	item->wire_line = (struct wire_line){ bytes[3], read_le16(unit + 4), "", 0 };
	if (is_possible && size >= whole && has_right_sums(unit, whole)) {
		item->kind = CONSOLE_WIRE_LINE;
		item->size = whole;
		item->wire_line.payload = bytes + PREFACE_AT;
		item->wire_line.payload_size = FWTRACE_WIRE_BINARY_PREFACE_SIZE + block_size;
		return SYNTAX_ITEM;
	}

	/* Its size may be wrong too, so a damaged unit ends wherever something else may start. */
	size_t most = is_possible ? MIN(size, whole) : HEAD_SIZE;
	const char *next = memchr(bytes + 1, FWTRACE_WIRE_PREFIX, most - 1);

	item->kind = CONSOLE_BAD_WIRE_LINE;
	item->wire_line.stream = FWTRACE_WIRE_STREAM_BLOCK;
	item->size = next ? (size_t)(next - bytes) : most;
	return SYNTAX_ITEM;
}
