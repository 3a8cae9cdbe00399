/* The ITM: stimulus ports, local timestamps, and a FIFO that empties at the SWO pin's rate. */
#include "vboard/coresight/itm.h"

#include "vboard/coresight/dwt.h"

#define ITM_PORTS_END 0x80
#define ITM_TER       0xe00
#define ITM_TPR       0xe40
#define ITM_TCR       0xe80
#define TCR_ITMENA    BIT(0)
#define TCR_TSENA     BIT(1)
#define TCR_SYNCENA   BIT(2)
#define TCR_TXENA     BIT(3)
#define TCR_BUSY      BIT(23)

#define HEADER_HARDWARE       BIT(2)
#define HEADER_OVERFLOW       0x70
#define HEADER_TIMESTAMP      0xc0
#define HEADER_LATE_TIMESTAMP 0xd0
#define SHORT_TIMESTAMP_MAX   6
#define TIMESTAMP_MAX         1999999

#define PACKET_MAX 5
#define FIFO_BYTES 32
/* The stimulus ports leave the rest of the FIFO to the DWT. */
#define STIMULUS_FIFO_BYTES 16

struct itm {
	struct component component;
	uint32_t ter, tpr, tcr;
	uint64_t backlog; /* the cycles that the pin needs to empty the FIFO */
	uint64_t since_timestamp;
	bool timestamp_due, timestamp_is_late, overflowed;
	bool promised_room; /* a port has read as ready, and has not been written since */
};

static bool has_enabled(const struct itm *itm, uint32_t bits)
{
	return itm && (itm->tcr & (bits | TCR_ITMENA)) == (bits | TCR_ITMENA);
}

/* The cycles until `size` more bytes fit in the first `capacity` bytes of the FIFO. */
static uint64_t until_room(const struct itm *itm, unsigned int size, unsigned int capacity)
{
	uint64_t allowed = (capacity - size) * swo_cycles_per_byte(itm->component.system);

	return itm->backlog - MIN(itm->backlog, allowed);
}

/* The bytes leave the model at once, but hold their place in the FIFO until the pin is done. */
static void send(struct itm *itm, const uint8_t *bytes, size_t size)
{
	const struct transfer data = { field(itm->tcr, 22, 16), bytes, size };

	itm->backlog += size * swo_cycles_per_byte(itm->component.system);
	component_send(&itm->component, 0, &data);
}

static void report_overflow(struct itm *itm)
{
	if (itm->overflowed)
		send(itm, &(const uint8_t){ HEADER_OVERFLOW }, 1);
	itm->overflowed = false;
}

static void send_source_packet(struct itm *itm, uint8_t header, unsigned int size, uint32_t payload)
{
	uint8_t bytes[PACKET_MAX] = { header | MIN(size, 3) };

	for (unsigned int n = 0; n < size; n++)
		bytes[1 + n] = (uint8_t)(payload >> 8 * n);
	report_overflow(itm);
	send(itm, bytes, 1 + size);
	itm->timestamp_due = has_enabled(itm, TCR_TSENA);
}

static unsigned int prescaler(const struct itm *itm)
{
	return 1u << 2 * field(itm->tcr, 9, 8);
}

/* Without a prescaler each timestamp is one tick short, as on a real Cortex-M4 and Cortex-M7. */
static void send_timestamp(struct itm *itm)
{
	uint64_t ticks = itm->since_timestamp / prescaler(itm);
	uint8_t bytes[PACKET_MAX] = { itm->timestamp_is_late ? HEADER_LATE_TIMESTAMP :
							       HEADER_TIMESTAMP };
	size_t size = 1;

	ticks -= ticks && prescaler(itm) == 1;
	itm->timestamp_due = itm->timestamp_is_late = false;
	if (!ticks)
		return;
	itm->since_timestamp %= prescaler(itm);
	if (ticks <= SHORT_TIMESTAMP_MAX && bytes[0] == HEADER_TIMESTAMP)
		bytes[0] = (uint8_t)(ticks << 4);
	else
		for (; ticks && size < PACKET_MAX; ticks >>= 7)
			bytes[size++] = (ticks & 0x7f) | (ticks > 0x7f ? 0x80 : 0);
	send(itm, bytes, size);
}

/* Sends the timestamp that is due, if it fits. Returns the cycles until the next may be sent. */
static uint64_t serve_timestamps(struct itm *itm)
{
	uint64_t full = (uint64_t)(TIMESTAMP_MAX + 1) * prescaler(itm);
	uint64_t wait = until_room(itm, PACKET_MAX, FIFO_BYTES);

	if (!has_enabled(itm, TCR_TSENA))
		return UINT64_MAX;
	itm->timestamp_due |= itm->since_timestamp >= full;
	if (itm->timestamp_due && wait) {
		itm->timestamp_is_late = true;
		return wait;
	}
	if (itm->timestamp_due)
		send_timestamp(itm);
	return full - itm->since_timestamp;
}

void itm_pass_time(struct coresight *system, uint64_t cycles)
{
	struct itm *itm = (struct itm *)system->itm;

	while (itm && cycles) {
		uint64_t step = serve_timestamps(itm);

		step = MIN(step, cycles);
		cycles -= step;
		itm->backlog -= MIN(itm->backlog, step);
		itm->since_timestamp += has_enabled(itm, TCR_TSENA) ? step : 0;
	}
}

void itm_hardware_packet(struct coresight *system, unsigned int id, unsigned int size,
			 uint32_t payload)
{
	struct itm *itm = (struct itm *)system->itm;

	if (!itm)
		return;
	if (!has_enabled(itm, TCR_TXENA))
		diagnose(&itm->component, "the DWT's packets are lost: TCR needs ITMENA and TXENA");
	else if (until_room(itm, itm->overflowed + 1 + size, FIFO_BYTES))
		itm->overflowed = true;
	else
		send_source_packet(itm, (uint8_t)(id << 3 | HEADER_HARDWARE), size, payload);
}

void itm_sync(struct coresight *system)
{
	static const uint8_t sync[] = { 0, 0, 0, 0, 0, 0x80 };
	struct itm *itm = (struct itm *)system->itm;

	if (has_enabled(itm, TCR_SYNCENA))
		send(itm, sync, sizeof(sync));
}

static bool port_has_room(const struct itm *itm)
{
	return itm->promised_room || !until_room(itm, PACKET_MAX, STIMULUS_FIFO_BYTES);
}

/* The lock does not cover the stimulus ports. */
static bool write_port(struct component *component, uint32_t offset, unsigned int size,
		       uint32_t value)
{
	struct itm *itm = (struct itm *)component;
	unsigned int port = offset / 4;

	if (offset >= ITM_PORTS_END)
		return false;
	dwt_update(component->system);
	if (!dwt_is_powered(component->system) || !has_enabled(itm, 0) || !(itm->ter & BIT(port))) {
		diagnose(component, "a write to port %u is lost: it needs TRCENA, ITMENA and TER",
			 port);
	} else if (!port_has_room(itm)) {
		diagnose(component, "a write to port %u is lost: the port was not ready", port);
		itm->overflowed = true;
	} else {
		send_source_packet(itm, (uint8_t)(port << 3), size, value);
	}
	itm->promised_room = false;
	return true;
}

static uint32_t itm_read(struct component *component, uint32_t offset)
{
	struct itm *itm = (struct itm *)component;
	bool is_stuck = component->faults & FAULT_NEVER_DRAINS;

	dwt_update(component->system);
	if (!dwt_is_powered(component->system))
		return 0;
	if (offset < ITM_PORTS_END)
		return itm->promised_room = has_enabled(itm, 0) && !is_stuck && port_has_room(itm);
	if (offset == ITM_TCR)
		return itm->tcr |
		       (itm->backlog || component->faults & FAULT_NEVER_IDLE ? TCR_BUSY : 0);
	return offset == ITM_TER ? itm->ter : offset == ITM_TPR ? itm->tpr : 0;
}

static void itm_write(struct component *component, uint32_t offset, uint32_t value)
{
	struct itm *itm = (struct itm *)component;

	dwt_update(component->system);
	if (!dwt_is_powered(component->system))
		diagnose(component, "a write to offset 0x%03x is dropped: DEMCR.TRCENA is clear",
			 offset);
	else if (offset == ITM_TCR)
		itm->tcr = value & ~TCR_BUSY;
	else if (offset == ITM_TER)
		itm->ter = value;
	else if (offset == ITM_TPR)
		itm->tpr = value;
}

/* The pin goes on after the core has halted. */
static void itm_finish(struct component *component)
{
	struct itm *itm = (struct itm *)component;

	dwt_update(component->system);
	itm_pass_time(component->system, itm->backlog);
	report_overflow(itm);
}

const struct component_type itm_type = {
	.size = sizeof(struct itm),
	.devtype = 0x43,
	.read = itm_read,
	.write = itm_write,
	.write_port = write_port,
	.finish = itm_finish,
};
