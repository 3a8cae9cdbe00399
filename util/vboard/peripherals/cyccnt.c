/* The DWT's cycle counter. It counts while DEMCR.TRCENA and DWT_CTRL.CYCCNTENA are set. */
#include "vboard/machine.h"

#define DEMCR         0xe000edfc
#define DEMCR_TRCENA  BIT(24)
#define DWT_CTRL      0xe0001000
#define DWT_CYCCNTENA BIT(0)

struct cyccnt {
	struct device device;
	uint64_t updated_at;
	uint32_t count;
	bool counting;
};

/* This runs after each write to a board register, and so sees the enables change. */
static uint64_t cyccnt_update(struct device *device)
{
	struct cyccnt *cyccnt = (struct cyccnt *)device;
	struct machine *machine = device->machine;

	if (cyccnt->counting)
		cyccnt->count += (uint32_t)(machine->core.cycle - cyccnt->updated_at);
	cyccnt->updated_at = machine->core.cycle;
	cyccnt->counting = bus_read_board(machine, DEMCR) & DEMCR_TRCENA &&
			   bus_read_board(machine, DWT_CTRL) & DWT_CYCCNTENA;
	return NEVER;
}

static uint32_t cyccnt_read(struct device *device, uint32_t offset)
{
	(void)offset;
	cyccnt_update(device);
	return ((struct cyccnt *)device)->count;
}

static void cyccnt_write(struct device *device, uint32_t offset, uint32_t value,
			 uint32_t byte_lanes)
{
	(void)offset;
	(void)byte_lanes;
	cyccnt_update(device);
	((struct cyccnt *)device)->count = value;
}

const struct device_type cyccnt_type = { sizeof(struct cyccnt), 4, cyccnt_read, cyccnt_write,
					 cyccnt_update };
