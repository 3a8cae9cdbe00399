#include "capture/probe/components.h"

#define CS_DEVID        0xfc8 /* DEVTYPE follows */
#define CS_PIDR0        0xfe0 /* the four CIDRs follow the four PIDRs */
#define CIDR_ROM_TABLE  0xb105100d
#define CIDR_CORESIGHT  0xb105900d
#define DEVARCH_MASK    0xfff0ffff
#define DEVARCH_ROM     0x47700af7
#define DEVARCH_ETM4    0x47704a13
#define TYPE_CORE_TRACE 0x13
#define TYPE_BUFFER     0x21
#define TYPE_FIFO       0x32
#define PART_ETB10      0x907
#define TMC_KIND(devid) ((devid) >> 6 & 3)
#define TMC_KIND_ETR    1

#define ROM_TABLE_END 0x800
#define ENTRY_PRESENT 1u
#define VISITS_MAX    128

/* A vendor's table may stand at the second address, above the core's own. */
static const uint64_t cortex_m_tables[] = { 0xe00ff000, 0xe00fe000 };

/* Chips whose buffer is in a table that the core's do not lead to, by their own table's part. */
static const struct other_table {
	uint16_t parts[3];
	uint64_t address;
	/* With these clocks off, touching the components may hang the bus. */
	uint64_t clock_register;
	uint32_t clock_bits;
} other_tables[] = {
	{ { 0x450, 0x480, 0x483 }, 0x5c000000, 0x5c001004, 3u << 20 }, /* STM32H7 */
};

struct walk {
	struct target *target;
	struct components *found;
	uint64_t visited[VISITS_MAX]; /* tables may list each other */
	size_t visit_count;
	char first_failure[DIAG_MESSAGE_SIZE];
};

static uint32_t join_id_bytes(const uint32_t *words)
{
	return (words[0] & 0xff) | (words[1] & 0xff) << 8 | (words[2] & 0xff) << 16 |
	       words[3] << 24;
}

static int visit(struct walk *walk, uint64_t address);

static int visit_other_table(struct walk *walk, uint16_t part)
{
	for (const struct other_table *table = other_tables;
	     table < other_tables + ARRAY_SIZE(other_tables); table++) {
		for (size_t i = 0; i < ARRAY_SIZE(table->parts); i++) {
			uint32_t clocks;

			if (table->parts[i] != part)
				continue;

			int err = target_read_word(walk->target, table->clock_register, &clocks);

			if (!err && ~clocks & table->clock_bits)
				err = target_fail(walk->target, ERR_FORMAT,
						  "the trace clocks are off, at 0x%08" PRIx64,
						  table->clock_register);
			return err ? err : visit(walk, table->address);
		}
	}
	return 0;
}

static int visit_table(struct walk *walk, uint64_t table)
{
	uint32_t entry;

	for (unsigned int at = 0; at < ROM_TABLE_END; at += 4) {
		int err = target_read_word(walk->target, table + at, &entry);

		if (err || !entry)
			return err;
		if (entry & ENTRY_PRESENT &&
		    (err = visit(walk, table + (int32_t)(entry & ~0xfffu))))
			return err;
	}
	return 0;
}

/* A TMC that is a FIFO or writes to memory has no trace of its own to give. */
static int consider_sink(struct walk *walk, uint64_t address, bool is_tmc)
{
	struct components *found = walk->found;
	uint32_t control, mode = TMC_MODE_CIRCULAR;
	int err = target_read_word(walk->target, address + BUF_CTL, &control);

	if (!err && is_tmc)
		err = target_read_word(walk->target, address + TMC_MODE, &mode);
	if (err || mode != TMC_MODE_CIRCULAR || found->sink_is_capturing ||
	    (found->sink && !(control & BUF_CTL_CAPTURE)))
		return err;
	found->sink = address;
	found->sink_is_tmc = is_tmc;
	found->sink_is_capturing = control & BUF_CTL_CAPTURE;
	return 0;
}

static int identify(struct walk *walk, uint64_t address)
{
	struct target *target = walk->target;
	uint32_t ids[8], device[2], architecture;
	int err = target->read(target, address + CS_PIDR0, ids, ARRAY_SIZE(ids), false);

	if (err)
		return err;

	uint32_t part = join_id_bytes(ids) & 0xfff, class = join_id_bytes(ids + 4);

	if (class == CIDR_ROM_TABLE)
		return visit_table(walk, address)            ?:
			       address == cortex_m_tables[1] ? visit_other_table(walk, part) :
							       0;
	if (class != CIDR_CORESIGHT ||
	    (err = target->read(target, address + CS_DEVID, device, ARRAY_SIZE(device), false)) ||
	    (err = target_read_word(target, address + CS_DEVARCH, &architecture)))
		return err;

	uint8_t type = (uint8_t)device[1];

	if ((architecture & DEVARCH_MASK) == DEVARCH_ROM)
		return visit_table(walk, address);
	if (type == TYPE_CORE_TRACE && !walk->found->source) {
		walk->found->source = address;
		walk->found->source_is_etm4 = (architecture & DEVARCH_MASK) == DEVARCH_ETM4;
	}
	if (type == TYPE_BUFFER && part == PART_ETB10)
		return consider_sink(walk, address, false);
	if ((type == TYPE_BUFFER || type == TYPE_FIFO) && TMC_KIND(device[0]) != TMC_KIND_ETR)
		return consider_sink(walk, address, true);
	return 0;
}

/* A table or a component that cannot be read matters only if the others do not suffice. */
static int visit(struct walk *walk, uint64_t address)
{
	char *error = walk->target->diag->error;

	for (size_t i = 0; i < walk->visit_count; i++)
		if (walk->visited[i] == address)
			return 0;
	if (walk->visit_count == VISITS_MAX)
		return 0;
	walk->visited[walk->visit_count++] = address;

	int err = identify(walk, address);

	if (err != ERR_FORMAT)
		return err;
	if (!walk->first_failure[0])
		snprintf(walk->first_failure, sizeof(walk->first_failure), "%s",
			 error + MIN(strlen(error), strlen(walk->target->name) + 2));
	error[0] = '\0';
	return 0;
}

int components_find(struct probe *probe, struct components *found)
{
	const struct probe_options *options = probe->options;
	struct walk walk = { .target = probe->target, .found = found };
	size_t count = options->ranges.count ?: ARRAY_SIZE(cortex_m_tables);
	int err = 0;

	*found = (struct components){ 0 };
	for (size_t i = 0; !err && i < count; i++)
		err = visit(&walk, options->ranges.count ? options->ranges.items[i].address :
							   cortex_m_tables[i]);
	if (err || (found->source && found->sink))
		return err;
	return target_fail(probe->target, ERR_FORMAT, "found no %s; %s",
			   found->source ? "ETB or ETF" : "ETM",
			   walk.first_failure[0] ?
				   walk.first_failure :
				   "if the chip has one, give it or its ROM table with --address");
}
