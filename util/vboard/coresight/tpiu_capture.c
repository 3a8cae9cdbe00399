/* A TPIU whose output the chip itself captures, a word at a time, as the RP2350 does. */
#include "vboard/coresight/sink.h"

#define TPIU_PORT_SIZE 0x004
#define PORT_32_BITS   BIT(31)

struct tpiu_capture {
	struct sink sink;
	uint32_t port_size;
};

static void capture_reset(struct component *component)
{
	struct tpiu_capture *tpiu = (struct tpiu_capture *)component;

	tpiu->port_size = 1;
	tpiu->sink.is_port = true;
	sink_start(&tpiu->sink);
}

static uint32_t capture_read(struct component *component, uint32_t offset)
{
	struct tpiu_capture *tpiu = (struct tpiu_capture *)component;

	if (offset == TPIU_PORT_SIZE)
		return tpiu->port_size;
	return offset >= SINK_FFSR ? sink_read(&tpiu->sink, offset) : 0;
}

static void capture_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct tpiu_capture *tpiu = (struct tpiu_capture *)component;

	if (offset == TPIU_PORT_SIZE)
		tpiu->port_size = value;
	if (offset != SINK_FFCR)
		return;
	sink_write(&tpiu->sink, offset, value);
	if (tpiu->sink.stopped && !(value & FFCR_STOP_ON_FLUSH))
		sink_start(&tpiu->sink);
}

static void capture_receive(struct component *component, unsigned int port,
			    const struct transfer *data)
{
	if (((struct tpiu_capture *)component)->port_size == PORT_32_BITS)
		sink_receive(component, port, data);
	else
		diagnose(component,
			 "trace is lost: the FIFO takes 32 bits, and CSPSR selects fewer");
}

const struct component_type tpiu_capture_type = {
	.size = sizeof(struct tpiu_capture),
	.role = ROLE_SINK,
	.devtype = 0x11,
	.reset = capture_reset,
	.read = capture_read,
	.write = capture_write,
	.receive = capture_receive,
};
