#include "vboard/debug/tap.h"

#include "vboard/bits.h"

#define IR_LENGTH 4
#define IR_ABORT  0x8
#define IR_DPACC  0xa
#define IR_APACC  0xb
#define IR_IDCODE 0xe

#define IDCODE        0x4ba00477
#define ACCESS_LENGTH 35
#define ACK_OK        2

enum state {
	RESET,
	IDLE,
	SELECT_DR,
	CAPTURE_DR,
	SHIFT_DR,
	EXIT1_DR,
	PAUSE_DR,
	EXIT2_DR,
	UPDATE_DR,
	SELECT_IR,
	CAPTURE_IR,
	SHIFT_IR,
	EXIT1_IR,
	PAUSE_IR,
	EXIT2_IR,
	UPDATE_IR,
};

/* With TMS low, and high. */
static const uint8_t next_state[][2] = {
	[RESET] = { IDLE, RESET },
	[IDLE] = { IDLE, SELECT_DR },
	[SELECT_DR] = { CAPTURE_DR, SELECT_IR },
	[CAPTURE_DR] = { SHIFT_DR, EXIT1_DR },
	[SHIFT_DR] = { SHIFT_DR, EXIT1_DR },
	[EXIT1_DR] = { PAUSE_DR, UPDATE_DR },
	[PAUSE_DR] = { PAUSE_DR, EXIT2_DR },
	[EXIT2_DR] = { SHIFT_DR, UPDATE_DR },
	[UPDATE_DR] = { IDLE, SELECT_DR },
	[SELECT_IR] = { CAPTURE_IR, RESET },
	[CAPTURE_IR] = { SHIFT_IR, EXIT1_IR },
	[SHIFT_IR] = { SHIFT_IR, EXIT1_IR },
	[EXIT1_IR] = { PAUSE_IR, UPDATE_IR },
	[PAUSE_IR] = { PAUSE_IR, EXIT2_IR },
	[EXIT2_IR] = { SHIFT_IR, UPDATE_IR },
	[UPDATE_IR] = { IDLE, SELECT_DR },
};

static void capture(struct tap *tap, unsigned int length, uint64_t value)
{
	tap->length = length;
	tap->shifter = value;
}

static bool selects_port(const struct tap *tap)
{
	return tap->instruction == IR_DPACC || tap->instruction == IR_APACC;
}

static void capture_data(struct tap *tap)
{
	if (tap->instruction == IR_IDCODE)
		capture(tap, 32, IDCODE);
	else if (selects_port(tap) || tap->instruction == IR_ABORT)
		capture(tap, ACCESS_LENGTH, (uint64_t)tap->read_result << 3 | ACK_OK);
	else
		capture(tap, 1, 0); /* the bypass register */
}

static void on_rising_edge(struct tap *tap, bool tms, bool tdi)
{
	if (tap->state == RESET)
		tap->instruction = IR_IDCODE;
	else if (tap->state == CAPTURE_DR)
		capture_data(tap);
	else if (tap->state == CAPTURE_IR)
		capture(tap, IR_LENGTH, 1);
	else if (tap->state == SHIFT_DR || tap->state == SHIFT_IR)
		tap->shifter = tap->shifter >> 1 | (uint64_t)tdi << (tap->length - 1);
	tap->state = next_state[tap->state][tms];
	if (tap->state == UPDATE_IR)
		tap->instruction = (uint8_t)tap->shifter;
	else if (tap->state == UPDATE_DR && selects_port(tap))
		tap->read_result =
			dap_access(&tap->dap, tap->instruction == IR_APACC, tap->shifter & 1,
				   4 * field(tap->shifter, 2, 1), field(tap->shifter, 34, 3));
}

void tap_set_pins(struct tap *tap, bool tck, bool tms, bool tdi)
{
	if (tck && !tap->tck)
		on_rising_edge(tap, tms, tdi);
	tap->tck = tck;
}

void tap_reset(struct tap *tap)
{
	tap->state = RESET;
}
