/* The DWT: its cycle counter, PC sampling, exception trace and Armv7-M's data trace. */
#include "vboard/coresight/dwt.h"

#include "vboard/coresight/itm.h"

#define DEMCR        0xe000edfc
#define DEMCR_TRCENA BIT(24)

#define DWT_CTRL           0x00
#define CTRL_CYCCNTENA     BIT(0)
#define CTRL_CYCTAP        BIT(9)
#define CTRL_PCSAMPLENA    BIT(12)
#define CTRL_EXCTRCENA     BIT(16)
#define CTRL_WRITABLE      0x007f1fff
#define CTRL_PERIOD        (CTRL_CYCTAP | 0x1e)
#define CTRL_NUMCOMP_SHIFT 28
#define DWT_CYCCNT         0x04
#define DWT_PCSR           0x1c
#define DWT_COMP0          0x20
#define COMPARATOR_STRIDE  0x10
#define FUNCTION_EMITRANGE BIT(5)

/* The IDs of packets. A comparator's number goes in bits 2:1 of the last four. */
#define ID_EXCEPTION    1
#define ID_PC_SAMPLE    2
#define ID_DATA_PC      8
#define ID_DATA_ADDRESS 9
#define ID_DATA_READ    16
#define ID_DATA_WRITTEN 17

enum comparator_register {
	COMP,
	MASK,
	FUNCTION,
	COMPARATOR_REGISTERS = COMPARATOR_STRIDE / 4,
};

enum data_trace {
	ON_READ = BIT(0),
	ON_WRITE = BIT(1),
	ON_ANY = ON_READ | ON_WRITE,
	SEND_PC = BIT(2),
	SEND_ADDRESS = BIT(3),
	SEND_VALUE = BIT(4),
};

/* By FUNCTION's bits 3:0, and then by EMITRANGE. */
static const uint8_t data_functions[16][2] = {
	[1] = { ON_ANY | SEND_PC, ON_ANY | SEND_ADDRESS },
	[2] = { ON_ANY | SEND_VALUE, ON_ANY | SEND_ADDRESS | SEND_VALUE },
	[3] = { ON_ANY | SEND_PC | SEND_VALUE, ON_ANY | SEND_ADDRESS | SEND_VALUE },
	[12] = { ON_READ | SEND_VALUE, ON_READ | SEND_ADDRESS },
	[13] = { ON_WRITE | SEND_VALUE, ON_WRITE | SEND_ADDRESS },
	[14] = { ON_READ | SEND_PC | SEND_VALUE, ON_READ | SEND_ADDRESS | SEND_VALUE },
	[15] = { ON_WRITE | SEND_PC | SEND_VALUE, ON_WRITE | SEND_ADDRESS | SEND_VALUE },
};

struct dwt {
	struct component component;
	uint32_t ctrl, cyccnt, comparators[DWT_COMPARATORS][COMPARATOR_REGISTERS];
	bool powered; /* at the last update */
	uint64_t until_sample;
	uint64_t seen_cycle, seen_sleep_cycles;
};

bool dwt_is_powered(const struct coresight *system)
{
	return system->read_board(system->board, DEMCR) & DEMCR_TRCENA;
}

static bool has_enabled(const struct dwt *dwt, uint32_t bits)
{
	return dwt->powered && (dwt->ctrl & bits) == bits;
}

static uint32_t sampling_period(const struct dwt *dwt)
{
	return (field(dwt->ctrl, 4, 1) + 1) * (dwt->ctrl & CTRL_CYCTAP ? 1024 : 64);
}

static uint64_t until_sample(const struct dwt *dwt)
{
	return has_enabled(dwt, CTRL_CYCCNTENA | CTRL_PCSAMPLENA) ? dwt->until_sample : UINT64_MAX;
}

/* A sync packet is due whenever the bit of CYCCNT that SYNCTAP selects changes. */
static uint64_t until_sync(const struct dwt *dwt)
{
	uint32_t tap = field(dwt->ctrl, 11, 10), period = BIT(22 + 2 * tap);

	return tap && has_enabled(dwt, CTRL_CYCCNTENA) ? period - dwt->cyccnt % period : UINT64_MAX;
}

static void run(struct dwt *dwt, uint64_t cycles, bool asleep)
{
	struct coresight *system = dwt->component.system;

	while (cycles) {
		uint64_t sample = until_sample(dwt), sync = until_sync(dwt);
		uint64_t step = MIN(sample, sync);

		step = MIN(step, cycles);
		cycles -= step;
		itm_pass_time(system, step);
		if (has_enabled(dwt, CTRL_CYCCNTENA))
			dwt->cyccnt += (uint32_t)step;
		if (step == sync)
			itm_sync(system);
		if (step == sample) {
			itm_hardware_packet(system, ID_PC_SAMPLE, asleep ? 1 : 4,
					    asleep ? 0 : (uint32_t)system->core->last_pc);
			dwt->until_sample = sampling_period(dwt);
		} else if (sample != UINT64_MAX) {
			dwt->until_sample -= step;
		}
	}
}

uint64_t dwt_update(struct coresight *system)
{
	struct dwt *dwt = (struct dwt *)system->dwt;
	const struct core_state *core = system->core;

	if (!dwt)
		return UINT64_MAX;

	const struct clock_gate *sleep_clock = dwt->component.spec->sleep_clock;

	run(dwt, core->cycle - dwt->seen_cycle, false);
	if (sleep_clock && core->sleep_cycles != dwt->seen_sleep_cycles &&
	    component_gate_is_open(&dwt->component, sleep_clock))
		run(dwt, core->sleep_cycles - dwt->seen_sleep_cycles, true);
	dwt->seen_cycle = core->cycle;
	dwt->seen_sleep_cycles = core->sleep_cycles;
	dwt->powered = dwt_is_powered(system);
	return until_sample(dwt);
}

void dwt_exception(struct coresight *system, unsigned int number, enum dwt_exception_action action)
{
	dwt_update(system);
	if (system->dwt && has_enabled((struct dwt *)system->dwt, CTRL_EXCTRCENA))
		itm_hardware_packet(system, ID_EXCEPTION, 2, action << 12 | number);
}

static unsigned int data_trace_of(const struct dwt *dwt, unsigned int comparator)
{
	uint32_t function = dwt->comparators[comparator][FUNCTION];

	return data_functions[field(function, 3, 0)][!!(function & FUNCTION_EMITRANGE)];
}

struct dwt_range dwt_watched_range(const struct coresight *system, unsigned int comparator)
{
	const struct dwt *dwt = (const struct dwt *)system->dwt;

	if (!system->itm || !data_trace_of(dwt, comparator))
		return (struct dwt_range){ 0 };

	uint32_t size = BIT(field(dwt->comparators[comparator][MASK], 4, 0));

	return (struct dwt_range){ dwt->comparators[comparator][COMP] & -size, size };
}

void dwt_access(struct coresight *system, const struct dwt_access *access)
{
	const struct dwt *dwt = (const struct dwt *)system->dwt;

	dwt_update(system);
	for (unsigned int n = 0; n < DWT_COMPARATORS && dwt->powered; n++) {
		struct dwt_range range = dwt_watched_range(system, n);
		unsigned int trace = data_trace_of(dwt, n);

		if (access->address - range.base >= range.size ||
		    !(trace & (access->is_write ? ON_WRITE : ON_READ)))
			continue;
		if (trace & SEND_PC)
			itm_hardware_packet(system, ID_DATA_PC + 2 * n, 4, access->pc);
		if (trace & SEND_ADDRESS)
			itm_hardware_packet(system, ID_DATA_ADDRESS + 2 * n, 2, access->address);
		if (trace & SEND_VALUE)
			itm_hardware_packet(
				system, (access->is_write ? ID_DATA_WRITTEN : ID_DATA_READ) + 2 * n,
				access->size, access->value);
	}
}

static uint32_t *comparator_register(struct dwt *dwt, uint32_t offset)
{
	uint32_t comparator = (offset - DWT_COMP0) / COMPARATOR_STRIDE;

	return comparator < DWT_COMPARATORS ?
		       &dwt->comparators[comparator][offset % COMPARATOR_STRIDE / 4] :
		       NULL;
}

static uint32_t dwt_read(struct component *component, uint32_t offset)
{
	struct dwt *dwt = (struct dwt *)component;
	const uint32_t *stored = comparator_register(dwt, offset);

	dwt_update(component->system);
	switch (offset) {
	case DWT_CTRL:
		return dwt->ctrl | (uint32_t)DWT_COMPARATORS << CTRL_NUMCOMP_SHIFT;
	case DWT_CYCCNT:
		return dwt->cyccnt;
	case DWT_PCSR:
		return dwt->powered ? (uint32_t)component->system->core->last_pc : 0;
	default:
		return stored ? *stored : 0;
	}
}

static void write_ctrl(struct dwt *dwt, uint32_t value)
{
	bool was_sampling = dwt->ctrl & CTRL_PCSAMPLENA;

	if (was_sampling && value & CTRL_PCSAMPLENA && (value ^ dwt->ctrl) & CTRL_PERIOD)
		advise(&dwt->component, "the sampling period changes while PCSAMPLENA is set");
	if (value & CTRL_PCSAMPLENA && !(value & CTRL_CYCCNTENA))
		diagnose(&dwt->component, "PCSAMPLENA does nothing without CYCCNTENA");
	dwt->ctrl = value & CTRL_WRITABLE;
	if (!was_sampling)
		dwt->until_sample = sampling_period(dwt);
}

static void dwt_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct dwt *dwt = (struct dwt *)component;
	uint32_t *stored = comparator_register(dwt, offset);

	dwt_update(component->system);
	if (offset == DWT_CTRL) {
		write_ctrl(dwt, value);
	} else if (offset == DWT_CYCCNT) {
		dwt->cyccnt = value;
	} else if (stored && *stored != value) {
		*stored = value;
		component->system->watches_changed = true;
	}
}

static void dwt_reset(struct component *component)
{
	struct dwt *dwt = (struct dwt *)component;

	dwt->seen_cycle = component->system->core->cycle;
	dwt->seen_sleep_cycles = component->system->core->sleep_cycles;
}

const struct component_type dwt_type = {
	.size = sizeof(struct dwt),
	.devtype = 0x03,
	.reset = dwt_reset,
	.read = dwt_read,
	.write = dwt_write,
};
