#include "capture/memory_dump.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/util.h"

#define TASK_NAMES_MAX  1024
#define DESCRIPTOR_SIZE ((size_t)4 * FWTRACE_WIRE_RING_WORDS)
#define IDENTITY_SIZE   ((size_t)4 * FWTRACE_WIRE_IDENTITY_WORDS + FWTRACE_WIRE_BUILD_ID_MAX)
#define NOTE_SIZE_MAX   20
#define PREFACE_SIZE    FWTRACE_WIRE_BINARY_PREFACE_SIZE

#define WORD(name) words[FWTRACE_WIRE_RING_##name]

struct dump {
	const uint8_t *bytes;
	size_t size;
	struct dumped_rings found;

	console_item_fn *emit;
	void *ctx;
	uint16_t number; /* of the next unit */
};

static uint64_t read_at(const struct dumped_ring *ring, const uint8_t *at, size_t size)
{
	return read_uint(at, size, ring->big_endian);
}

static uint32_t field_of(const struct dumped_ring *ring, const uint8_t *block, size_t field)
{
	return read_at(ring, block + FWTRACE_WIRE_BLOCK_FIELDS_AT + 4 * field, 4);
}

/* How many bytes of state the descriptor speaks of, or 0 if it makes no sense. */
static uint64_t extent_of(const uint32_t *words)
{
	uint64_t pointer = WORD(POINTER_SIZE);
	uint64_t ends[] = {
		2 * pointer,
		WORD(OWN_OFFSET) + DESCRIPTOR_SIZE + (uint64_t)WORD(IDENTITIES) * IDENTITY_SIZE,
		WORD(HEAD_OFFSET) + 4ull,
		WORD(THRESHOLD_OFFSET) + 8ull,
		WORD(BLOCKS_OFFSET) + (uint64_t)WORD(BLOCK_COUNT) * WORD(BLOCK_SIZE),
		WORD(TASK_COUNT) ?
			WORD(TASKS_OFFSET) + (uint64_t)WORD(TASK_COUNT) * WORD(TASK_SIZE) :
			0,
	};
	uint64_t extent = 0;

	if ((pointer != 4 && pointer != 8) || !WORD(IDENTITIES) || !WORD(BLOCK_COUNT) ||
	    WORD(BLOCK_SIZE) <= FWTRACE_WIRE_BLOCK_HEADER_SIZE ||
	    WORD(BLOCK_SIZE) > FWTRACE_WIRE_BLOCK_MAX || WORD(CORE) > UINT8_MAX ||
	    (WORD(TASK_COUNT) &&
	     (uint64_t)WORD(TASK_NAME_OFFSET) + FWTRACE_WIRE_NAME_MAX > WORD(TASK_SIZE)))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		extent = MAX(extent, ends[i]);
	return extent;
}

static void write_value(uint8_t *at, size_t size, uint64_t value, bool big_endian)
{
	for (size_t i = 0; i < size; i++, value >>= 8)
		at[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static void find_rings(const uint8_t *bytes, size_t size, bool big_endian,
		       struct dumped_rings *found)
{
	const uint8_t *end = bytes + size;
	uint8_t magic[8];

	write_value(magic, 4, FWTRACE_WIRE_RING_FIRST_WORD, big_endian);
	write_value(magic + 4, 4, FWTRACE_WIRE_RING_SECOND_WORD, big_endian);
	for (const uint8_t *at = bytes;
	     found->count < DUMPED_RINGS_MAX && (at = memmem(at, end - at, magic, sizeof(magic))) &&
	     (size_t)(end - at) >= DESCRIPTOR_SIZE;
	     at++) {
		struct dumped_ring ring = { .big_endian = big_endian };

		for (size_t i = 0; i < FWTRACE_WIRE_RING_WORDS; i++)
			ring.words[i] = read_at(&ring, at + 4 * i, 4);

		uint64_t extent = extent_of(ring.words), before = ring.WORD(OWN_OFFSET);

		if (!extent)
			continue;
		if (before > (size_t)(at - bytes) || extent - before > (size_t)(end - at)) {
			found->has_cut_ring = true;
			continue;
		}
		ring.state = at - before;
		found->rings[found->count++] = ring;
	}
}

void memory_dump_find_rings(const uint8_t *bytes, size_t size, struct dumped_rings *found)
{
	find_rings(bytes, size, false, found);
	find_rings(bytes, size, true, found);
}

static int open_dump(struct dump *dump, const struct input *input)
{
	void *bytes = mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, input->fd, 0);

	if (bytes == MAP_FAILED)
		return diag_fail(input->diag, ERR_IO, "%s: %s", input->name, strerror(errno));
	dump->bytes = bytes;
	dump->size = input->size;
	memory_dump_find_rings(bytes, dump->size, &dump->found);
	return 0;
}

static void close_dump(struct dump *dump)
{
	munmap((void *)dump->bytes, dump->size);
}

int memory_dump_has_ring(const struct input *input)
{
	struct dump dump = { 0 };

	if (input->live || input->fd < 0 || !input->size)
		return 0;

	int err = open_dump(&dump, input);

	if (err)
		return err;
	close_dump(&dump);
	return dump.found.count || dump.found.has_cut_ring;
}

static int emit_notice(struct dump *dump, const char *words)
{
	const struct console_item item = { CONSOLE_NOTICE, .bytes = "", .notice = words };

	return dump->emit(dump->ctx, &item);
}

static int emit_wire_line(struct dump *dump, struct wire_line line)
{
	const struct console_item item = { CONSOLE_WIRE_LINE, .bytes = "", .wire_line = line };

	return dump->emit(dump->ctx, &item);
}

static int emit_identity(struct dump *dump, const struct dumped_ring *ring, uint16_t boot)
{
	const uint8_t *identity = ring->state + ring->WORD(OWN_OFFSET) + DESCRIPTOR_SIZE +
				  boot % ring->WORD(IDENTITIES) * IDENTITY_SIZE;
	uint32_t words[FWTRACE_WIRE_IDENTITY_WORDS];
	char notice[160];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = read_at(ring, identity + 4 * i, 4);

	uint64_t hook = (uint64_t)words[FWTRACE_WIRE_IDENTITY_HOOK_HIGH] << 32 |
			words[FWTRACE_WIRE_IDENTITY_HOOK];
	size_t id_size = MIN(words[FWTRACE_WIRE_IDENTITY_ID_SIZE], FWTRACE_WIRE_BUILD_ID_MAX);
	char *at =
		notice +
		sprintf(notice,
			"%d %s hook=%0*" PRIx64 " code=%08" PRIx32 " data=%08" PRIx32 "%s%s",
			FWTRACE_WIRE_NOTICE_VERSION,
			ring->WORD(CORE) ? FWTRACE_WIRE_NOTICE_RUNNING : FWTRACE_WIRE_NOTICE_START,
			2 * (int)ring->WORD(POINTER_SIZE), hook, words[FWTRACE_WIRE_IDENTITY_CODE],
			words[FWTRACE_WIRE_IDENTITY_DATA], ring->big_endian ? " order=big" : "",
			id_size ? " id=" : "");

	for (size_t i = 0; i < id_size; i++)
		at += sprintf(at, "%02x", identity[sizeof(words) + i]);
	return emit_notice(dump, notice);
}

static int emit_task_name(struct dump *dump, const struct dumped_ring *ring, const uint8_t *task)
{
	const char *name = (const char *)task + ring->WORD(TASK_NAME_OFFSET);
	size_t pointer = ring->WORD(POINTER_SIZE), length = strnlen(name, FWTRACE_WIRE_NAME_MAX);
	uint8_t bytes[FWTRACE_WIRE_NAME_TEXT + FWTRACE_WIRE_NAME_MAX + 1] = {
		[FWTRACE_WIRE_NAME_OF] = FWTRACE_WIRE_NAME_OF_TASK,
		[FWTRACE_WIRE_NAME_CORE] = ring->WORD(CORE),
	};
	char digits[CONSOLE_PAYLOAD_MAX] = "";

	if (!read_at(ring, task + pointer, 4))
		return 0;
	write_value(bytes + FWTRACE_WIRE_NAME_NUMBER, 4, read_at(ring, task + pointer, 4), false);
	memcpy(bytes + FWTRACE_WIRE_NAME_TEXT, name, length);

	size_t count = wire_line_pack(bytes, FWTRACE_WIRE_NAME_TEXT + length, digits);

	return emit_wire_line(dump,
			      (struct wire_line){ FWTRACE_WIRE_STREAM_NAME, 0, digits, count });
}

/* The block with this number, or NULL if its place holds another. `size` is that of its events. */
static const uint8_t *find_block(const struct dumped_ring *ring, uint32_t number, size_t *size)
{
	size_t offset = ring->WORD(BLOCKS_OFFSET) +
			(size_t)(number % ring->WORD(BLOCK_COUNT)) * ring->WORD(BLOCK_SIZE);
	const uint8_t *block = ring->state + offset;
	size_t pointer = ring->WORD(POINTER_SIZE);

	if (read_at(ring, block, 4) != number)
		return NULL;
	*size = read_at(ring, block + FWTRACE_WIRE_BLOCK_SIZE_AT, 2);
	if (number == read_at(ring, ring->state + ring->WORD(HEAD_OFFSET), 4)) {
		/* The open block ends where the state's second pointer says. */
		if (*size)
			return NULL;
		*size = (uint32_t)(read_at(ring, ring->state + pointer, pointer) -
				   ring->WORD(ADDRESS) - offset - FWTRACE_WIRE_BLOCK_HEADER_SIZE);
	}
	return *size <= ring->WORD(BLOCK_SIZE) - FWTRACE_WIRE_BLOCK_HEADER_SIZE ? block : NULL;
}

/* Writes the note that a flush would have added. Returns its size, or 0. */
static size_t put_threshold(uint8_t *at, const struct dumped_ring *ring)
{
	const uint8_t *values = ring->state + ring->WORD(THRESHOLD_OFFSET);
	size_t pointer = ring->WORD(POINTER_SIZE);

	if (!ring->WORD(THRESHOLD_OFFSET))
		return 0;
	write_value(at, 2, FWTRACE_WIRE_EVENT_NOTE, ring->big_endian);
	write_value(at + 2, pointer, read_at(ring, values, 4), ring->big_endian);
	write_value(at + 2 + pointer, pointer, read_at(ring, values + 4, 4), ring->big_endian);
	write_value(at + 2 + 2 * pointer, 2, FWTRACE_WIRE_NOTE_THRESHOLD, ring->big_endian);
	return 4 + 2 * pointer;
}

/* With no block, ends a flush. */
static int emit_unit(struct dump *dump, const struct dumped_ring *ring, const uint8_t *block,
		     size_t size, bool follows_loss, bool is_newest)
{
	uint8_t payload[PREFACE_SIZE + FWTRACE_WIRE_BLOCK_MAX + NOTE_SIZE_MAX] = {
		(block ? 0 : FWTRACE_WIRE_BLOCK_LAST) |
			(ring->WORD(POINTER_SIZE) == 8 ? FWTRACE_WIRE_BLOCK_64_BIT : 0) |
			(ring->big_endian ? FWTRACE_WIRE_BLOCK_BIG_ENDIAN : 0),
		ring->WORD(CORE),
		follows_loss ? FWTRACE_WIRE_LOSS_OVERWRITTEN : FWTRACE_WIRE_LOSS_NONE,
		FWTRACE_WIRE_VERSION,
	};
	uint8_t *copy = payload + PREFACE_SIZE, *end = copy;

	if (block) {
		end = mempcpy(copy, block, FWTRACE_WIRE_BLOCK_HEADER_SIZE + size);
		end += is_newest ? put_threshold(end, ring) : 0;
		write_value(copy + FWTRACE_WIRE_BLOCK_SIZE_AT, 2,
			    end - copy - FWTRACE_WIRE_BLOCK_HEADER_SIZE, ring->big_endian);
	}
	return emit_wire_line(dump, (struct wire_line){ FWTRACE_WIRE_STREAM_BLOCK, dump->number++,
							(const char *)payload, end - payload });
}

static int emit_task_names(struct dump *dump, const struct dumped_ring *ring)
{
	const uint8_t *tasks =
		ring->state + (ring->WORD(TASK_COUNT) ? ring->WORD(TASKS_OFFSET) : 0);
	int err = 0;

	for (size_t i = 0; !err && i < MIN(ring->WORD(TASK_COUNT), TASK_NAMES_MAX); i++)
		err = emit_task_name(dump, ring, tasks + i * ring->WORD(TASK_SIZE));
	return err;
}

static uint16_t boot_of(const struct dumped_ring *ring, const uint8_t *block)
{
	return read_at(ring, block + FWTRACE_WIRE_BLOCK_BOOT_AT, 2);
}

/* The newest block and its number, or NULL if the ring has none. */
static const uint8_t *find_newest(const struct dumped_ring *ring, uint32_t *number)
{
	size_t size;

	*number = read_at(ring, ring->state + ring->WORD(HEAD_OFFSET), 4);

	const uint8_t *block = find_block(ring, *number, &size);

	return block || !*number ? block : find_block(ring, --*number, &size);
}

/* Gives every block that is still in the ring, whether or not the firmware has sent it. */
static int emit_ring(struct dump *dump, const struct dumped_ring *ring)
{
	uint32_t newest;
	const uint8_t *last = find_newest(ring, &newest), *previous = NULL;
	int err = 0;

	if (!last)
		return 0;
	for (uint64_t number = newest - MIN(newest, ring->WORD(BLOCK_COUNT) - 1);
	     !err && number <= newest; number++) {
		size_t size;
		const uint8_t *block = find_block(ring, number, &size);

		if (!block) {
			dump->number++; /* shows as a missing unit, unless it is among the oldest */
			continue;
		}
		if (!previous || boot_of(ring, block) != boot_of(ring, previous)) {
			if (previous)
				err = emit_unit(dump, ring, NULL, 0, false, false);
			dump->number = 0;
			if (!err)
				err = emit_identity(dump, ring, boot_of(ring, block));
			if (!err && boot_of(ring, block) == boot_of(ring, last))
				err = emit_task_names(dump, ring);
		}
		if (!err)
			err = emit_unit(dump, ring, block, size,
					!previous && number &&
						field_of(ring, block, FWTRACE_WIRE_FIELD_CALLS),
					number == newest);
		previous = block;
	}
	return err ? err : emit_unit(dump, ring, NULL, 0, false, false);
}

static uint64_t time_of(const struct dumped_ring *ring)
{
	uint32_t number;
	const uint8_t *block = find_newest(ring, &number);

	return block ? (uint64_t)field_of(ring, block, FWTRACE_WIRE_FIELD_TIME_HIGH) << 32 |
			       field_of(ring, block, FWTRACE_WIRE_FIELD_TIME) :
		       0;
}

/* Boot stages may each have left a ring. They go in the order of the clock, before other cores. */
static int compare_rings(const void *first, const void *second)
{
	const struct dumped_ring *a = first, *b = second;

	if (a->WORD(CORE) != b->WORD(CORE))
		return a->WORD(CORE) < b->WORD(CORE) ? -1 : 1;
	return (time_of(a) > time_of(b)) - (time_of(a) < time_of(b));
}

int memory_dump_read(const struct input *input, console_item_fn *emit, void *ctx)
{
	struct dump dump = { .emit = emit, .ctx = ctx };
	int err = open_dump(&dump, input);

	if (err)
		return err;
	if (dump.found.has_cut_ring && !dump.found.count)
		err = diag_fail(
			input->diag, ERR_FORMAT,
			"%s: holds only part of the tracer's ring; dump all of fwtrace_cores, or of the memory that fwtrace_set_memory() was given",
			input->name);
	else if (dump.found.has_cut_ring)
		diag_note(input->diag, "%s: holds only part of one ring, which is left out",
			  input->name);
	qsort(dump.found.rings, dump.found.count, sizeof(*dump.found.rings), compare_rings);
	for (size_t i = 0; !err && i < dump.found.count; i++)
		err = emit_ring(&dump, &dump.found.rings[i]);
	close_dump(&dump);
	return err;
}
