/*
 * What a probe gives is a tape, so that memory may change between any two reads. The input is a
 * byte of choices, the size of the range to search in 16 bits, and then either the words that the
 * reads give in turn, or OpenOCD's replies, each of which arrives in pieces that end at a NUL.
 */
#include <sys/socket.h>
#include <unistd.h>

#include "capture/probe/openocd.h"
#include "capture/probe/probe.h"
#include "fuzz/fuzz.h"

#define HEADER_SIZE    3
#define CHOICE_READ    3
#define CHOICE_REPLIES 4
#define CHOICE_WIDE    8  /* 64 bits, and big-endian */
#define CHOICE_ADDRESS 16 /* for the trace hardware; the others always have one */
#define TURNS          4

struct tape {
	struct target target;
	const uint8_t *at, *end;
	const struct probe *probe;
};

static int read_tape(struct target *target, uint64_t address, uint32_t *words, size_t count,
		     bool repeats)
{
	struct tape *tape = (struct tape *)target;

	(void)repeats;
	REQUIRE(count && count <= TARGET_READ_MAX && address % 4 == 0);
	if ((size_t)(tape->end - tape->at) < 4 * count)
		return target_fail(target, ERR_FORMAT, "cannot read 0x%" PRIx64, address);
	for (size_t i = 0; i < count; i++, tape->at += 4)
		words[i] = read_le32(tape->at);
	return 0;
}

/* Whatever the board's memory says, only the RTT channel's own descriptor may be written. */
static int check_write(struct target *target, uint64_t address, uint32_t value)
{
	const struct probe *probe = ((struct tape *)target)->probe;

	(void)value;
	REQUIRE(probe->options->read != READ_RING);
	REQUIRE(probe->options->read != READ_RTT || address - probe->rtt_channel < 32);
	return 0;
}

static int check_item(void *ctx, const struct console_item *item)
{
	(void)ctx;
	REQUIRE(item->kind == CONSOLE_WIRE_LINE || item->kind == CONSOLE_NOTICE);
	REQUIRE(item->size - item->ending_size <= FWTRACE_WIRE_COLUMNS);
	return 0;
}

static void run_probe(struct probe *probe, struct target *target)
{
	enum probe_read kind = probe->options->read;
	struct diag diag = { 0 };
	struct input input;
	char *bytes;
	size_t size;
	FILE *out = open_memstream(&bytes, &size);

	REQUIRE(out);
	target->name = "probe";
	target->diag = &diag;

	int err = probe_open(probe, target);

	for (int turn = 0; !err && !probe->is_done && turn < TURNS; turn++)
		err = probe_read(probe, out);
	REQUIRE(!fclose(out) && !err == !diag.error[0]);
	for (const char *at = diag.error; *at; at++)
		REQUIRE(*at >= ' ' && *at <= '~');
	input_open_memory(&input, "capture", bytes, size, &diag);
	if (kind == READ_PCSR || kind == READ_ETB)
		REQUIRE(!console_scan(&input, check_item, NULL));
	free(bytes);
}

static bool never(void *ctx)
{
	(void)ctx;
	return false;
}

static void run_with_replies(struct probe *probe, const uint8_t *at, const uint8_t *end)
{
	struct openocd openocd;
	int ends[2];

	REQUIRE(!socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends));
	for (const uint8_t *start = at; at < end; at++) {
		if (*at && *at != 0x1a && at + 1 < end)
			continue;
		if (send(ends[1], start, at - start + (*at != 0), 0) < 0)
			break;
		start = at + 1;
	}
	shutdown(ends[1], SHUT_WR);
	openocd_init(&openocd, ends[0], NULL, (struct stop_check){ never, NULL });
	run_probe(probe, &openocd.target);
	close(ends[0]);
	close(ends[1]);
}

void fuzz_probe(const uint8_t *bytes, size_t size)
{
	if (size < HEADER_SIZE)
		return;

	struct image wide = { .pointer_size = 8,
			      .big_endian = true,
			      .build_id.size = BUILD_ID_MAX };
	struct mapping mapping = { .image = &wide, .offset = UINT64_MAX };
	const struct address_map images = { { &mapping, !!(bytes[0] & CHOICE_WIDE), 1 } };
	struct address_range range = { 0x20000000, read_le16(bytes + 1) };
	struct probe_options options = { .read = bytes[0] & CHOICE_READ, .images = &images };
	struct probe probe = { .options = &options };
	struct tape tape = { { .read = read_tape, .write = check_write },
			     bytes + HEADER_SIZE,
			     bytes + size,
			     &probe };

	options.ranges.items = &range;
	options.ranges.count = options.read != READ_ETB || bytes[0] & CHOICE_ADDRESS;
	if (bytes[0] & CHOICE_REPLIES)
		run_with_replies(&probe, tape.at, tape.end);
	else
		run_probe(&probe, &tape.target);
}
