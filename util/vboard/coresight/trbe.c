/* The Trace Buffer Extension. Register n of S3_0_C9_C11_n has its halves at offsets 8n and 8n+4. */
#include <inttypes.h>

#include "vboard/coresight/source.h"

enum {
	TRBLIMITR,
	TRBPTR,
	TRBBASER,
	TRBSR,
	TRBMAR,
	TRBTRG = 6,
	TRBIDR
};

#define LIMITR_ENABLE BIT(0)
#define FILL_AND_STOP 0
#define SR_FILLED     1
#define SR_STOPPED    BIT(17)
#define SR_ABORT      BIT(18)
#define SR_WRAPPED    BIT(20)
#define SR_IRQ        BIT(22)
#define SR_FAULT      (0x24u << 26)
#define IDR_VALUE     0x26
#define IDR_OWNED     BIT(4)
#define ALIGNMENT     64
#define PAGE_MASK     (~UINT64_C(0xfff))

#define MIDR_A510_R0P0 0x410fd460
#define MIDR_A510_R0P1 0x410fd461

struct trbe {
	struct component component;
	uint64_t regs[8];
	uint8_t *buffer; /* NULL if it is not usable */
	uint64_t size, start_offset;
};

static void trbe_finish(struct component *component)
{
	struct trbe *trbe = (struct trbe *)component;
	uint64_t end = trbe->regs[TRBPTR] - trbe->regs[TRBBASER];

	if (!(trbe->regs[TRBLIMITR] & LIMITR_ENABLE) || !trbe->buffer)
		return;
	if (!(trbe->regs[TRBSR] & SR_WRAPPED))
		coresight_keep_buffer(component->system, trbe->buffer, trbe->size,
				      trbe->start_offset, end - trbe->start_offset);
	else if (trbe->regs[TRBSR] & SR_STOPPED)
		coresight_keep_buffer(component->system, trbe->buffer, trbe->size,
				      trbe->start_offset, trbe->size - trbe->start_offset);
	else
		coresight_keep_buffer(component->system, trbe->buffer, trbe->size, end, trbe->size);
}

static bool is_broken(const struct component *component)
{
	uint32_t midr = coresight_id(&component->system->source->component, "MIDR");

	return midr == MIDR_A510_R0P0 || midr == MIDR_A510_R0P1;
}

static void start(struct trbe *trbe)
{
	struct component *component = &trbe->component;
	uint64_t base = trbe->regs[TRBBASER], limit = trbe->regs[TRBLIMITR] & PAGE_MASK;
	uint64_t pointer = trbe->regs[TRBPTR];

	trbe->buffer = NULL;
	trbe->size = limit - base;
	trbe->start_offset = pointer - base;
	if (trbe->regs[TRBSR] & SR_STOPPED)
		diagnose(component, "enabled while TRBSR_EL1 still says stopped; clear it first");
	if (pointer < base || pointer >= limit || pointer % ALIGNMENT)
		diagnose(component,
			 "TRBPTR_EL1 (0x%" PRIx64
			 ") must be a multiple of %u from the base up to the limit",
			 pointer, ALIGNMENT);
	else if (!(trbe->buffer = memory_at(component->system->memory, base, trbe->size)))
		diagnose(component,
			 "the buffer of %" PRIu64 " bytes at 0x%" PRIx64 " is not in RAM",
			 trbe->size, base);
	if (is_broken(component))
		diagnose(component,
			 "a Cortex-A510 before r0p2 corrupts its trace: erratum 1902691");
	if (component->faults & FAULT_MEMORY_ERROR)
		trbe->buffer = NULL;
}

static uint32_t trbe_read(struct component *component, uint32_t offset)
{
	struct trbe *trbe = (struct trbe *)component;

	if (offset == 8 * TRBIDR)
		return IDR_VALUE |
		       (component->faults & (FAULT_OWNED | FAULT_TRAPPED) ? IDR_OWNED : 0);
	return (uint32_t)(trbe->regs[offset / 8] >> 8 * (offset & 4));
}

/* The high half is written first, so the low half of TRBLIMITR_EL1 completes an enable. */
static void trbe_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct trbe *trbe = (struct trbe *)component;
	unsigned int n = offset / 8, shift = 8 * (offset & 4);
	bool enabled = trbe->regs[TRBLIMITR] & LIMITR_ENABLE;

	if (component->faults & FAULT_OWNED || n == TRBIDR)
		return;
	if (enabled && n != TRBLIMITR) {
		diagnose(component, "a write to S3_0_C9_C11_%u is dropped: the buffer is enabled",
			 n);
		return;
	}
	if (offset == 8 * TRBLIMITR && !(value & LIMITR_ENABLE))
		trbe_finish(component);
	trbe->regs[n] = (trbe->regs[n] & ~((uint64_t)UINT32_MAX << shift)) | (uint64_t)value
										     << shift;
	trbe->regs[TRBBASER] &= PAGE_MASK;
	if (!enabled && trbe->regs[TRBLIMITR] & LIMITR_ENABLE)
		start(trbe);
}

static void store(struct trbe *trbe, uint8_t byte)
{
	uint64_t *regs = trbe->regs;

	trbe->buffer[regs[TRBPTR]++ - regs[TRBBASER]] = byte;
	if (regs[TRBPTR] - regs[TRBBASER] < trbe->size)
		return;
	regs[TRBPTR] = regs[TRBBASER];
	regs[TRBSR] |= SR_WRAPPED;
	if (field(regs[TRBLIMITR], 2, 1) == FILL_AND_STOP)
		regs[TRBSR] |= SR_STOPPED | SR_IRQ | SR_FILLED;
}

static void trbe_receive(struct component *component, unsigned int port,
			 const struct transfer *data)
{
	struct trbe *trbe = (struct trbe *)component;

	(void)port;
	if (!(trbe->regs[TRBLIMITR] & LIMITR_ENABLE)) {
		diagnose(
			component,
			"trace is lost: it arrives while the buffer is disabled; enable it before the source, and disable it after");
		return;
	}
	if (!trbe->buffer)
		trbe->regs[TRBSR] |= SR_STOPPED | SR_IRQ | SR_ABORT | SR_FAULT;
	for (size_t n = 0; n < data->size && !(trbe->regs[TRBSR] & SR_STOPPED); n++)
		store(trbe, data->bytes[n]);
}

const struct component_type trbe_type = {
	.size = sizeof(struct trbe),
	.role = ROLE_SINK,
	.read = trbe_read,
	.write = trbe_write,
	.receive = trbe_receive,
	.finish = trbe_finish,
};
