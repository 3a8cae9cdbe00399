/* What lies between a source and its sink: Arm DDI 0314H and DDI 0480G. */
#include "coresight_buffer.h"

#define FUNNEL_CTRL      0x000
#define FUNNEL_CTRL_HOLD (0xfu << 8)
#define FUNNEL_HOLD_TIME (7u << 8)

#define REPLICATOR_IDFILTER(n) (4 * (n))
#define REPLICATOR_DROP_ALL    0xffu

#define CTICONTROL  0x000
#define CTIINTACK   0x010
#define CTIAPPPULSE 0x01c
#define CTIOUTEN(n) (0x0a0 + 4 * (n))
#define CTIGATE     0x140
#define CTI_CHANNEL (1u << 3) /* debuggers use the lower channels to halt and restart cores */

static void funnel_start(struct coresight *cs)
{
	coresight_change(cs, FUNNEL_CTRL, FUNNEL_CTRL_HOLD, FUNNEL_HOLD_TIME | cs->unit->ports);
	/* A path may name more inputs than the funnel has. */
	if (!(coresight_get(cs, FUNNEL_CTRL) & cs->unit->ports))
		coresight_fail(cs, CORESIGHT_ERR_UNCLOCKED, NULL);
}

static void funnel_close(struct coresight *cs)
{
	coresight_change(cs, FUNNEL_CTRL, cs->unit->ports, 0);
}

const struct coresight_driver coresight_funnel = {
	.name = "funnel",
	.types = { CS_TYPE_FUNNEL, CS_TYPE_FUNNEL },
	.start = funnel_start,
	.close = funnel_close,
};

static void replicator_start(struct coresight *cs)
{
	for (unsigned int n = 0; n < 2; n++)
		coresight_put(cs, REPLICATOR_IDFILTER(n),
			      cs->unit->ports & 1u << n ? 0 : REPLICATOR_DROP_ALL);
}

const struct coresight_driver coresight_replicator = {
	.name = "replicator",
	.types = { CS_TYPE_REPLICATOR, CS_TYPE_REPLICATOR },
	.start = replicator_start,
};

/*
 * Stops the TPIU. It then discards its input, and cannot stall a buffer on the same replicator. A
 * time-out is no failure: a TPIU whose output has no clock cannot flush, as on a Zynq-7000 that
 * takes that clock from its FPGA.
 */
static void tpiu_start(struct coresight *cs)
{
	if (!coresight_buffer_flush(cs))
		coresight_wait_set(cs, BUF_FFSR, BUF_FFSR_STOPPED, CORESIGHT_ERR_FLUSH);
	cs->failure.error = 0;
}

const struct coresight_driver coresight_tpiu = {
	.name = "TPIU",
	.types = { CS_TYPE_PORT, CS_TYPE_PORT },
	.start = tpiu_start,
};

static void route_channel(struct coresight *cs, uint32_t channel)
{
	unsigned int output = (unsigned int)__builtin_ctz(cs->unit->ports);

	coresight_put(cs, CTIOUTEN(output), channel);
}

/* Sends the trigger. The channel is gated, so that the pulse reaches no other CTI. */
static void cti_start(struct coresight *cs)
{
	coresight_change(cs, CTIGATE, CTI_CHANNEL, 0);
	route_channel(cs, CTI_CHANNEL);
	coresight_put(cs, CTICONTROL, 1);
	coresight_put(cs, CTIAPPPULSE, CTI_CHANNEL);
}

static void cti_close(struct coresight *cs)
{
	coresight_put(cs, CTIINTACK, cs->unit->ports);
	route_channel(cs, 0);
	coresight_put(cs, CTICONTROL, 0);
}

const struct coresight_driver coresight_cti = {
	.name = "CTI",
	.types = { CS_TYPE_CTI, CS_TYPE_CTI },
	.start = cti_start,
	.close = cti_close,
};
