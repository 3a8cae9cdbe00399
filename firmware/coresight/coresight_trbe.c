/* The Trace Buffer Extension, which stores raw ETE bytes in memory: Arm DDI 0487, part D6. */
#include "coresight_buffer.h"

#ifdef CORESIGHT_SYSTEM_REGISTERS

#define TRBLIMITR_EL1        "S3_0_C9_C11_0"
#define TRBLIMITR_ENABLE     (1u << 0)
#define TRBLIMITR_CIRCULAR   (3u << 1)
#define TRBLIMITR_NO_TRIGGER (3u << 3)
#define TRBPTR_EL1           "S3_0_C9_C11_1"
#define TRBBASER_EL1         "S3_0_C9_C11_2"
#define TRBSR_EL1            "S3_0_C9_C11_3"
#define TRBSR_ABORT          (1u << 18)
#define TRBSR_WRAPPED        (1u << 20)
#define TRBSR_CLASS          (0x3fu << 26)
#define TRBIDR_EL1           "S3_0_C9_C11_7"
#define TRBIDR_OWNED         (1u << 4)

#define MIDR_A510_R0P1 0x410fd461u

#define PAGE_SIZE 4096u
/* In fill mode, some CPU models overwrite this many bytes at the buffer's start as they stop. */
#define OVERRUN_SIZE 256u

/*
 * Maps the offsets that coresight_info() reads to TRBE's registers. It has no lock or claim tags.
 */
static uintptr_t trbe_read(unsigned int offset)
{
	if (offset == BUF_RWP)
		return CORESIGHT_MRS(TRBPTR_EL1);
	return offset == BUF_STS ? CORESIGHT_MRS(TRBSR_EL1) : 0;
}

static void trbe_write(unsigned int offset, uintptr_t value)
{
	(void)offset;
	(void)value;
}

static void trbe_open(struct coresight *cs)
{
	size_t size = cs->capture.capacity = cs->path->buffer_size;

	if (!(CORESIGHT_MRS("id_aa64dfr0_el1") >> 44 & 0xf))
		coresight_fail(cs, CORESIGHT_ERR_ABSENT, NULL);
	else if (CORESIGHT_MRS(TRBIDR_EL1) & TRBIDR_OWNED)
		coresight_fail(cs, CORESIGHT_ERR_OWNED, "a higher exception level");
	else if (((uint32_t)CORESIGHT_MRS("midr_el1") | 1) == MIDR_A510_R0P1) /* or r0p0 */
		coresight_fail(cs, CORESIGHT_ERR_ERRATUM, "Cortex-A510 erratum 1902691");
	else if (!size || ((uintptr_t)cs->path->buffer | size) % PAGE_SIZE)
		coresight_fail(cs, CORESIGHT_ERR_BAD_BUFFER, "whole pages of 4 KiB");
}

/* The barriers are doubled for Cortex-A510 errata 2038923 and 2064142. */
static void set_limit(uint64_t value)
{
	coresight_trace_barrier();
	coresight_barrier();
	CORESIGHT_MSR(TRBLIMITR_EL1, value);
	coresight_barrier();
	coresight_trace_barrier();
	coresight_barrier();
}

static void trbe_close(struct coresight *cs)
{
	(void)cs;
	set_limit(CORESIGHT_MRS(TRBLIMITR_EL1) & ~(uint64_t)TRBLIMITR_ENABLE);
}

/* The offset in the buffer at which writing starts. */
static size_t first_position(const struct coresight *cs)
{
	size_t alignment = (size_t)1 << CS_FIELD(CORESIGHT_MRS(TRBIDR_EL1), 0, 4);

	if (!(cs->capture.flags & CORESIGHT_STOP_WHEN_FULL))
		return 0;
	return alignment > OVERRUN_SIZE ? alignment : OVERRUN_SIZE;
}

static void trbe_start(struct coresight *cs)
{
	uintptr_t base = (uintptr_t)cs->path->buffer;
	bool fill = cs->capture.flags & CORESIGHT_STOP_WHEN_FULL;

	cs->capture.flags |= CORESIGHT_UNFORMATTED;
	trbe_close(cs);
	if (!cs->starts)
		coresight_flush_cache(cs, cs->path->buffer, cs->capture.capacity);
	CORESIGHT_MSR(TRBSR_EL1, 0);
	CORESIGHT_MSR(TRBBASER_EL1, base);
	CORESIGHT_MSR(TRBPTR_EL1, base + first_position(cs));
	set_limit((base + cs->capture.capacity) | TRBLIMITR_NO_TRIGGER | TRBLIMITR_ENABLE |
		  (fill ? 0 : TRBLIMITR_CIRCULAR));
}

static void trbe_measure(struct coresight *cs)
{
	struct coresight_capture *capture = &cs->capture;
	size_t written = CORESIGHT_MRS(TRBPTR_EL1) - (uintptr_t)cs->path->buffer;
	bool at_limit = CORESIGHT_MRS(TRBSR_EL1) & TRBSR_WRAPPED;

	/* When the buffer has filled, the pointer is back at the base, as if it were empty. */
	capture->filled = at_limit && capture->flags & CORESIGHT_STOP_WHEN_FULL;
	capture->wrapped = at_limit && !capture->filled;
	capture->position = first_position(cs);
	capture->size = (at_limit ? capture->capacity : written) - capture->position;
	if (capture->wrapped)
		capture->position = written;
	if (written >= capture->capacity || capture->size > capture->capacity)
		capture->size = capture->position = 0;
}

static void trbe_stop(struct coresight *cs)
{
	trbe_close(cs);
	trbe_measure(cs);
	if (CORESIGHT_MRS(TRBSR_EL1) & (TRBSR_CLASS | TRBSR_ABORT)) {
		cs->capture.size = 0;
		coresight_fail(cs, CORESIGHT_ERR_MEMORY, "an abort, or the buffer is not mapped");
	}
	CORESIGHT_MSR(TRBSR_EL1, 0); /* ends the interrupt request of a full buffer */
	coresight_flush_cache(cs, cs->path->buffer,
			      cs->capture.wrapped ? cs->capture.capacity :
						    cs->capture.position + cs->capture.size);
}

const struct coresight_driver coresight_trbe = {
	.name = "TRBE",
	.in_memory = true,
	.open = trbe_open,
	.start = trbe_start,
	.stop = trbe_stop,
	.close = trbe_close,
	.measure = trbe_measure,
	.read = trbe_read,
	.write = trbe_write,
};

#endif
