/* A TPIU with nothing connected. It discards trace, and models only flushing and stopping. */
#include "vboard/coresight/sink.h"

#define TPIU_SUPPORTED_SIZES 0x000
#define TPIU_PORT_SIZE       0x004

struct tpiu {
	struct component component;
	uint32_t port_size, ffcr;
	bool stopped;
};

static uint32_t tpiu_read(struct component *component, uint32_t offset)
{
	struct tpiu *tpiu = (struct tpiu *)component;

	switch (offset) {
	case TPIU_SUPPORTED_SIZES:
		return UINT32_MAX;
	case TPIU_PORT_SIZE:
		return tpiu->port_size ? tpiu->port_size : 1;
	case SINK_FFSR:
		return (tpiu->ffcr & FFCR_FLUSH ? 1 : 0) | tpiu->stopped << 1;
	case SINK_FFCR:
		return tpiu->ffcr;
	default:
		return 0;
	}
}

static void tpiu_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct tpiu *tpiu = (struct tpiu *)component;

	if (offset == TPIU_PORT_SIZE)
		tpiu->port_size = value;
	if (offset != SINK_FFCR)
		return;
	tpiu->ffcr = value;
	if (component->faults & FAULT_FLUSH_TIMEOUT)
		return;
	tpiu->ffcr &= ~FFCR_FLUSH;
	tpiu->stopped = value & FFCR_STOP_ON_FLUSH && (tpiu->stopped || value & FFCR_FLUSH);
}

static void tpiu_receive(struct component *component, unsigned int port,
			 const struct transfer *data)
{
	(void)port;
	(void)data;
	if (!((struct tpiu *)component)->stopped)
		advise(component,
		       "it is running and receives trace, which can hold up the buffer; stop it or filter it out");
}

const struct component_type tpiu_type = {
	.size = sizeof(struct tpiu),
	.devtype = 0x11,
	.read = tpiu_read,
	.write = tpiu_write,
	.receive = tpiu_receive,
};
