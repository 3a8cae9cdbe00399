/* Funnels and replicators. */
#include "vboard/coresight/component.h"

#define FUNNEL_CONTROL_RESET 0x300

/* A funnel's control and priority registers, or a replicator's two filters. */
struct link {
	struct component component;
	uint32_t regs[2];
};

static uint32_t link_read(struct component *component, uint32_t offset)
{
	return offset < 8 ? ((struct link *)component)->regs[offset / 4] : 0;
}

static void link_write(struct component *component, uint32_t offset, uint32_t value)
{
	if (offset < 8)
		((struct link *)component)->regs[offset / 4] = value;
}

static void funnel_reset(struct component *component)
{
	link_write(component, 0, FUNNEL_CONTROL_RESET);
}

static void funnel_receive(struct component *component, unsigned int port,
			   const struct transfer *data)
{
	if (link_read(component, 0) & BIT(port))
		component_send(component, 0, data);
	else
		diagnose(component, "trace is lost: it arrives at port %u, which is not enabled",
			 port);
}

static void replicator_receive(struct component *component, unsigned int port,
			       const struct transfer *data)
{
	bool passed = false;

	(void)port;
	for (unsigned int output = 0; output < 2; output++) {
		if (!(link_read(component, 4 * output) & BIT(data->id >> 4))) {
			component_send(component, output, data);
			passed = true;
		}
	}
	if (!passed)
		diagnose(component, "trace is lost: both outputs filter out ID 0x%02x", data->id);
}

const struct component_type funnel_type = {
	.size = sizeof(struct link),
	.role = ROLE_FUNNEL,
	.devtype = 0x12,
	.reset = funnel_reset,
	.read = link_read,
	.write = link_write,
	.receive = funnel_receive,
};

const struct component_type replicator_type = {
	.size = sizeof(struct link),
	.devtype = 0x22,
	.read = link_read,
	.write = link_write,
	.receive = replicator_receive,
};
