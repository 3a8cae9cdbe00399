/* Walks ROM tables, of class 1 and class 9. */
#include "coresight_driver.h"

#define CLASS_ROM       1
#define CLASS_CORESIGHT 9

#define ROM1_END         0xf00
#define ROM9_END         0x800
#define ROM9_DBGPCR(n)   (0xa00 + 4 * (n))
#define ROM9_DBGPSR(n)   (0xa80 + 4 * (n))
#define ENTRY_PRESENT    (1u << 0)
#define ENTRY_HAS_DOMAIN (1u << 2)

#define PART_ETB10 0x907
#define DEPTH_MAX  8
#define TABLES_MAX 32

struct walk {
	struct coresight *cs;
	coresight_found_fn *found;
	void *ctx;
	/* Tables may list each other, or one table twice. */
	uintptr_t tables[TABLES_MAX];
	unsigned int table_count;
};

static const struct {
	uint8_t devtype;
	const char *kind;
	const struct coresight_driver *driver;
} kinds[] = {
	{ CS_TYPE_PORT, "trace port", &coresight_tpiu },
	{ CS_TYPE_BUFFER, "TMC buffer", &coresight_etf },
	{ 0x31, "router", NULL },
	{ CS_TYPE_FUNNEL, "funnel", &coresight_funnel },
	{ CS_TYPE_REPLICATOR, "replicator", &coresight_replicator },
	{ CS_TYPE_FIFO, "ETF", &coresight_etf },
	{ CS_TYPE_CORE_TRACE, "ETMv3 or PTM", &coresight_etm3 },
	{ 0x43, "ITM", NULL },
	{ 0x63, "STM", NULL },
	{ CS_TYPE_CTI, "CTI", &coresight_cti },
	{ 0x15, "core debug", NULL },
	{ 0x16, "PMU", NULL },
};

static void set_kind(struct coresight_component *component, const char *kind,
		     const struct coresight_driver *driver)
{
	component->kind = kind;
	component->driver = driver;
}

static void classify(struct coresight_component *component)
{
	uint32_t architecture = component->devarch & CS_DEVARCH_MASK;

	for (unsigned int n = 0; n < CORESIGHT_COUNT(kinds); n++)
		if (kinds[n].devtype == component->devtype)
			set_kind(component, kinds[n].kind, kinds[n].driver);
	if (architecture == CS_DEVARCH_ETM4 || architecture == CS_DEVARCH_ETE)
		set_kind(component, architecture == CS_DEVARCH_ETE ? "ETE" : "ETMv4",
			 &coresight_etm4);
	if (component->devtype != CS_TYPE_BUFFER)
		return;
	if (component->part == PART_ETB10)
		set_kind(component, "ETB", &coresight_etb10);
	else if (CS_FIELD(coresight_mmio_read32(component->address + CS_DEVID), 6, 2) == 1)
		set_kind(component, "ETR", &coresight_etr);
}

static bool is_new_table(struct walk *walk, uintptr_t address)
{
	for (unsigned int n = 0; n < walk->table_count; n++)
		if (walk->tables[n] == address)
			return false;
	if (walk->table_count == TABLES_MAX)
		return false;
	walk->tables[walk->table_count++] = address;
	return true;
}

/* Touching a component whose power domain is off may hang the bus. */
static bool is_powered(uintptr_t table, uint32_t entry)
{
	unsigned int domain = CS_FIELD(entry, 4, 5);

	return !(entry & ENTRY_HAS_DOMAIN) ||
	       !(coresight_mmio_read32(table + ROM9_DBGPCR(domain)) & 1) ||
	       coresight_mmio_read32(table + ROM9_DBGPSR(domain)) & 3;
}

static void visit(struct walk *walk, uintptr_t address, unsigned int depth);

static void walk_table(struct walk *walk, uintptr_t table, bool class9, unsigned int depth)
{
	bool wide = class9 && CS_FIELD(coresight_mmio_read32(table + CS_DEVID), 0, 4) == 1;

	for (unsigned int at = 0; at < (class9 ? ROM9_END : ROM1_END); at += wide ? 8 : 4) {
		uint32_t low = coresight_mmio_read32(table + at);
		uint64_t entry =
			wide ? (uint64_t)coresight_mmio_read32(table + at + 4) << 32 | low :
			       (uint64_t)(int32_t)low;
		uintptr_t distance = (uintptr_t)(entry & ~(uint64_t)0xfff);

		if (!entry)
			break;
		if (low & ENTRY_PRESENT && distance && (!class9 || is_powered(table, low)))
			visit(walk, table + distance, depth + 1);
	}
}

static void visit(struct walk *walk, uintptr_t address, unsigned int depth)
{
	struct coresight_component component;
	uint32_t id, class = 0;
	bool table;

	if (walk->cs->announce)
		walk->cs->announce(walk->cs, "component", address);
	id = coresight_read_id(address + CS_CIDR0);
	component.address = address;
	component.depth = depth;
	component.part = component.devtype = component.devarch = 0;
	set_kind(&component, "nothing", NULL);
	if ((id & CS_CIDR_MASK) == CS_CIDR_PREAMBLE) {
		class = CS_FIELD(id, 12, 4);
		component.kind = "other";
		component.part = CS_FIELD(coresight_read_id(address + CS_PIDR0), 0, 12);
	} else if (!depth) {
		coresight_fail(walk->cs, CORESIGHT_ERR_ABSENT, NULL);
		walk->cs->failure.unit = "ROM table";
		walk->cs->failure.address = address;
	}
	if (class == CLASS_CORESIGHT) {
		component.devtype = coresight_mmio_read32(address + CS_DEVTYPE) & 0xff;
		component.devarch = coresight_mmio_read32(address + CS_DEVARCH);
		classify(&component);
	}
	table = class == CLASS_ROM || (component.devarch & CS_DEVARCH_MASK) == CS_DEVARCH_ROM;
	if (table)
		set_kind(&component, "ROM table", NULL);
	walk->found(walk->ctx, &component);
	if (table && depth < DEPTH_MAX && is_new_table(walk, address))
		walk_table(walk, address, class == CLASS_CORESIGHT, depth);
}

int coresight_discover(struct coresight *cs, coresight_found_fn *found, void *ctx)
{
	struct walk walk;

	if (cs->state == CORESIGHT_BUSY)
		return CORESIGHT_ERR_BUSY;
	walk.cs = cs;
	walk.found = found;
	walk.ctx = ctx;
	walk.table_count = 0;
	coresight_begin(cs);
	if (!cs->path->rom_table_count)
		return coresight_fail(cs, CORESIGHT_ERR_ARGUMENT, "the path names no ROM table");
	if (coresight_enable_clocks(cs))
		return cs->failure.error;
	for (size_t n = 0; n < cs->path->rom_table_count; n++)
		visit(&walk, cs->path->rom_tables[n], 0);
	return cs->failure.error;
}
