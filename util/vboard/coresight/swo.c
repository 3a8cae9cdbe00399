/*
 * What drives the SWO pin: a Cortex-M's own TPIU, or a separate SWO unit, which has no formatter.
 * The bytes that a serial adapter on the pin would receive go to system->swo_file.
 */
#include "vboard/coresight/formatter.h"
#include "vboard/coresight/itm.h"

#define SWO_ACPR          0x010
#define SWO_SPPR          0x0f0
#define SPPR_MANCHESTER   1
#define SPPR_NRZ          2
#define SWO_FFCR          0x304
#define FFCR_ENFCONT      BIT(1)
#define FFCR_RESET        0x102
#define NRZ_BITS_PER_BYTE 10

struct swo {
	struct component component;
	uint32_t acpr, sppr, ffcr;
	struct formatter formatter;
};

static bool is_framed(const struct swo *swo)
{
	return swo->component.spec->type == &swo_tpiu_type && swo->ffcr & FFCR_ENFCONT;
}

uint64_t swo_cycles_per_byte(const struct coresight *system)
{
	const struct swo *swo = (const struct swo *)system->swo;
	uint64_t cycles = (uint64_t)(swo->acpr + 1) * NRZ_BITS_PER_BYTE;

	return is_framed(swo) ? cycles * FORMATTER_FRAME_SIZE / (FORMATTER_FRAME_SIZE - 1) : cycles;
}

static void drive_pin(struct swo *swo, const uint8_t *bytes, size_t size)
{
	struct component *component = &swo->component;

	for (const struct clock_gate *step = component->spec->pin; step->name; step++) {
		if (!component_gate_is_open(component, step)) {
			diagnose(component, "trace does not reach the pin: it needs %s",
				 step->name);
			return;
		}
	}
	if (swo->sppr != SPPR_NRZ)
		diagnose(component,
			 "a serial adapter cannot read the pin: SPPR is %u, and NRZ is 2",
			 swo->sppr);
	else if (component->system->swo_file)
		fwrite(bytes, 1, size, component->system->swo_file);
}

static void send_frame(void *ctx, const uint8_t frame[FORMATTER_FRAME_SIZE])
{
	drive_pin(ctx, frame, FORMATTER_FRAME_SIZE);
}

static void swo_receive(struct component *component, unsigned int port, const struct transfer *data)
{
	struct swo *swo = (struct swo *)component;

	(void)port;
	if (!is_framed(swo))
		drive_pin(swo, data->bytes, data->size);
	else if (!data->id)
		diagnose(component, "trace is lost: the formatter is on, and the trace ID is 0");
	else
		for (size_t n = 0; n < data->size; n++)
			formatter_put(&swo->formatter, data->id, data->bytes[n]);
}

static uint32_t swo_read(struct component *component, uint32_t offset)
{
	const struct swo *swo = (const struct swo *)component;

	return offset == SWO_ACPR ? swo->acpr :
	       offset == SWO_SPPR ? swo->sppr :
	       offset == SWO_FFCR ? swo->ffcr :
				    0;
}

static void swo_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct swo *swo = (struct swo *)component;

	if (offset == SWO_ACPR)
		swo->acpr = field(value, 12, 0);
	else if (offset == SWO_SPPR)
		swo->sppr = field(value, 1, 0);
	else if (offset == SWO_FFCR)
		swo->ffcr = value;
}

static void swo_reset(struct component *component)
{
	struct swo *swo = (struct swo *)component;

	swo->sppr = SPPR_MANCHESTER;
	swo->ffcr = component->spec->type == &swo_tpiu_type ? FFCR_RESET : 0;
	swo->formatter = (struct formatter){ .emit = send_frame, .ctx = swo };
}

static void swo_finish(struct component *component)
{
	formatter_pad(&((struct swo *)component)->formatter);
}

#define SWO_TYPE                                                                                   \
	{                                                                                          \
		.size = sizeof(struct swo), .devtype = 0x11, .reset = swo_reset, .read = swo_read, \
		.write = swo_write, .receive = swo_receive, .finish = swo_finish,                  \
	}

const struct component_type swo_type = SWO_TYPE, swo_tpiu_type = SWO_TYPE;
