/* ETMv4 (Arm IHI 0064) and ETE: an atom for every P0 instruction. */
#include <string.h>
#include <sys/param.h>

#include "vboard/bits.h"
#include "vboard/encode/encoder.h"

#define A_SYNC_ZEROS         11
#define EXTENSION            0x00
#define EXTENSION_OVERFLOW   0x05
#define TRACE_INFO           0x01
#define TIMESTAMP            0x02
#define TRACE_ON             0x04
#define EXCEPTION            0x06
#define EXCEPTION_RETURN     0x07
#define CYCLES_FORMAT_2      0x0c
#define CYCLES_FORMAT_1      0x0e
#define CYCLES_FORMAT_3      0x10
#define COMMIT               0x2d
#define EVENT_0              0x71
#define CONTEXT              0x81
#define ADDRESS_CONTEXT_32   0x82 /* each address header is one higher for T32 */
#define ADDRESS_CONTEXT_64   0x85
#define ADDRESS_EXACT        0x90
#define ADDRESS_SHORT        0x95
#define ADDRESS_LONG_32      0x9a
#define ADDRESS_LONG_64      0x9d
#define ATOMS_FORMAT_6       0xc0
#define ATOMS_FORMAT_6_MAX   24
#define TAIL_CHAINED_ADDRESS 0xfffffffe

static bool put_atom_pattern(struct encoder *encoder)
{
	static const struct {
		uint8_t count, atoms, header;
	} patterns[] = {
		{ 5, 0x1e, 0xf5 }, { 5, 0x00, 0xd5 }, { 5, 0x0a, 0xd6 }, { 5, 0x15, 0xd7 },
		{ 4, 0x0e, 0xdc }, { 4, 0x00, 0xdd }, { 4, 0x0a, 0xde }, { 4, 0x05, 0xdf },
	};

	for (unsigned int n = 0; n < sizeof(patterns) / sizeof(patterns[0]); n++) {
		unsigned int count = patterns[n].count;

		if (count <= encoder->atom_count &&
		    field(encoder->atoms, count - 1, 0) == patterns[n].atoms) {
			put_byte(encoder, patterns[n].header);
			drop_atoms(encoder, count);
			return true;
		}
	}
	return false;
}

static void put_atom_packet(struct encoder *encoder)
{
	static const uint8_t literal_headers[] = { [1] = 0xf6, [2] = 0xd8, [3] = 0xf8 };
	/* Format 6 is three or more E atoms and then one of either kind. */
	unsigned int run = MIN(leading_executed(encoder), encoder->atom_count - 1);

	if (run >= 3) {
		put_byte(encoder, ATOMS_FORMAT_6 | !(encoder->atoms >> run & 1) << 5 | (run - 3));
		drop_atoms(encoder, run + 1);
	} else if (!put_atom_pattern(encoder)) {
		unsigned int count = MIN(encoder->atom_count, 3);

		put_byte(encoder, literal_headers[count] | (encoder->atoms & (BIT(count) - 1)));
		drop_atoms(encoder, count);
	}
}

static void put_atoms(struct encoder *encoder)
{
	while (encoder->atom_count)
		put_atom_packet(encoder);
}

static void put_commit(struct encoder *encoder)
{
	put_atoms(encoder);
	if (encoder->uncommitted) {
		put_byte(encoder, COMMIT);
		put_byte(encoder, 1);
		encoder->uncommitted = false;
	}
}

static void put_pending_cycles(struct encoder *encoder)
{
	bool commits = encoder->config.cycle_counts_commit, short_form;
	uint64_t excess = encoder->pending_cycles - encoder->config.cycle_threshold;

	if (!encoder->pending_cycles)
		return;
	if (commits)
		put_atoms(encoder);
	else
		put_commit(encoder);
	/* If cycle counts also commit, formats 2 and 3 cannot encode a commit of 0 elements. */
	short_form = !commits || encoder->uncommitted;
	if (short_form && excess < 4) {
		put_byte(encoder, CYCLES_FORMAT_3 | excess);
	} else if (short_form && excess < 16) {
		put_byte(encoder, CYCLES_FORMAT_2 | (commits ? 0 : 1));
		put_byte(encoder, (commits ? 0 : 0xf0) | excess);
	} else {
		put_byte(encoder, CYCLES_FORMAT_1);
		if (commits)
			put_byte(encoder, encoder->uncommitted);
		put_varint(encoder, excess, 1, 3);
	}
	encoder->uncommitted = false;
	encoder->pending_cycles = 0;
}

/* At speculation depth 1 each element commits the one before, so the last needs a Commit. */
static void drain(struct encoder *encoder)
{
	put_commit(encoder);
	put_pending_cycles(encoder);
}

static void remember_address(struct encoder *encoder, struct pc_state pc)
{
	memmove(encoder->history + 1, encoder->history, 2 * sizeof(encoder->history[0]));
	encoder->history[0] = pc;
}

static void put_long_address(struct encoder *encoder, unsigned int header, struct pc_state pc,
			     unsigned int size)
{
	bool thumb = pc.isa == ISA_T32;

	put_byte(encoder, header + thumb);
	put_byte(encoder, thumb ? field(pc.address, 7, 1) : field(pc.address, 8, 2));
	put_byte(encoder, thumb ? field(pc.address, 15, 8) : field(pc.address, 15, 9));
	put_little_endian(encoder, pc.address >> 16, size - 2);
}

static bool put_exact_match(struct encoder *encoder, struct pc_state pc)
{
	for (unsigned int n = 0; n < 3; n++) {
		if (encoder->history[n].address == pc.address &&
		    encoder->history[n].isa == pc.isa) {
			put_byte(encoder, ADDRESS_EXACT + n);
			return true;
		}
	}
	return false;
}

static void put_changed_bits(struct encoder *encoder, struct pc_state pc)
{
	bool thumb = pc.isa == ISA_T32;
	unsigned int shift = thumb ? 1 : 2;
	uint64_t changed = pc.address ^ encoder->history[0].address;

	if (changed >> 32) {
		put_long_address(encoder, ADDRESS_LONG_64, pc, 8);
	} else if (changed >> shift >> 15) {
		put_long_address(encoder, ADDRESS_LONG_32, pc, 4);
	} else {
		unsigned int size = changed >> shift >> 7 ? 2 : 1;

		put_byte(encoder, ADDRESS_SHORT + thumb);
		put_varint(encoder, field(pc.address >> shift, size == 2 ? 14 : 6, 0), size, 2);
	}
}

static void put_address(struct encoder *encoder, struct pc_state pc)
{
	put_atoms(encoder);
	if (!put_exact_match(encoder, pc))
		put_changed_bits(encoder, pc);
	remember_address(encoder, pc);
}

static void put_context_fields(struct encoder *encoder)
{
	const struct encoder_config *config = &encoder->config;

	put_byte(encoder, (config->context_id_bytes > 0) << 7 | (config->vmid_bytes > 0) << 6 |
				  !encoder->core->secure << 5 |
				  (encoder->history[0].isa == ISA_A64) << 4 | encoder->core->level);
	put_little_endian(encoder, 0, config->vmid_bytes);
	put_context_id(encoder);
}

static void put_context(struct encoder *encoder)
{
	put_atoms(encoder);
	put_byte(encoder, CONTEXT);
	put_context_fields(encoder);
}

static void put_trace_info(struct encoder *encoder)
{
	put_a_sync(encoder, A_SYNC_ZEROS);
	put_byte(encoder, TRACE_INFO);
	put_byte(encoder, encoder->config.cycle_counts ? 0x09 : 0x01); /* sections: INFO, CYCT */
	put_byte(encoder, encoder->config.cycle_counts);
	if (encoder->config.cycle_counts)
		put_varint(encoder, encoder->config.cycle_threshold, 1, 2);
	memset(encoder->history, 0, sizeof(encoder->history));
}

static void put_sync(struct encoder *encoder, struct pc_state pc, uint64_t cycle,
		     enum sync_reason reason, bool with_a_sync)
{
	drain(encoder);
	if (reason == SYNC_OVERFLOW) {
		put_byte(encoder, EXTENSION);
		put_byte(encoder, EXTENSION_OVERFLOW);
	}
	if (with_a_sync)
		put_trace_info(encoder);
	if (reason != SYNC_PERIODIC) {
		put_byte(encoder, TRACE_ON);
		encoder->counted_cycle = cycle;
	}
	if (pc.isa == ISA_A64)
		put_long_address(encoder, ADDRESS_CONTEXT_64, pc, 8);
	else
		put_long_address(encoder, ADDRESS_CONTEXT_32, pc, 4);
	remember_address(encoder, pc);
	put_context_fields(encoder);
	encoder->return_count = 0;
}

/* Counts the cycles of the element just traced. If it is speculative, the packet is deferred. */
static void count_cycles(struct encoder *encoder, uint64_t cycle)
{
	const struct encoder_config *config = &encoder->config;

	encoder->uncommitted = config->speculates;
	if (!config->cycle_counts || cycle - encoder->counted_cycle < config->cycle_threshold)
		return;
	encoder->pending_cycles = take_cycles(encoder, cycle);
	if (!config->speculates)
		put_pending_cycles(encoder);
}

static void put_waypoint(struct encoder *encoder, const struct retired_instruction *waypoint,
			 bool broadcast)
{
	put_pending_cycles(encoder);
	/* Only a branch can be N; any other P0 instruction is E even if it fails its condition. */
	queue_atom(encoder, waypoint->passed || waypoint->kind > KIND_INDIRECT);
	if (encoder->atom_count == ATOMS_FORMAT_6_MAX)
		put_atom_packet(encoder);
	count_cycles(encoder, waypoint->cycle + waypoint->cycles);
	if (!is_taken_branch(waypoint))
		return;
	if (waypoint->returns_from_exception && !encoder->config.ete) {
		put_atoms(encoder);
		put_byte(encoder, EXCEPTION_RETURN);
	}
	if (!return_stack_update(encoder, waypoint, broadcast) && !waypoint->tail_chains &&
	    (waypoint->kind == KIND_INDIRECT || broadcast))
		put_address(encoder, waypoint->next);
}

static unsigned int exception_type(const struct encoder *encoder, const struct exception *exception)
{
	static const uint8_t types[] = {
		[EXCEPTION_CALL] = 0x2,        [EXCEPTION_UNDEFINED] = 0x3,
		[EXCEPTION_BREAKPOINT] = 0x6,  [EXCEPTION_ALIGNMENT] = 0xa,
		[EXCEPTION_FETCH_ABORT] = 0xb, [EXCEPTION_DATA_ABORT] = 0xc,
		[EXCEPTION_IRQ] = 0xe,
	};

	if (!encoder->config.m_profile)
		return types[exception->kind];
	/* System exceptions and IRQ 0 to 7 keep their numbers. Any other IRQ n is 0x200 + n. */
	return exception->number < 24 ? exception->number : 0x200 + exception->number - 16;
}

static void put_exception(struct encoder *encoder, const struct exception *exception,
			  const struct pc_state *last)
{
	static const struct pc_state tail_chain_marker = { TAIL_CHAINED_ADDRESS, ISA_T32 };
	unsigned int type = exception_type(encoder, exception);

	(void)last;
	put_pending_cycles(encoder);
	put_atoms(encoder);
	put_byte(encoder, EXCEPTION);
	/* Bit 6 says that the address is also the target of the previous branch. */
	put_byte(encoder, (type > 0x1f) << 7 | (exception->tail_chained ? 0x40 : 0x01) |
				  field(type, 4, 0) << 1);
	if (type > 0x1f)
		put_byte(encoder, type >> 5);
	put_address(encoder, exception->tail_chained ? tail_chain_marker : exception->resume);
	count_cycles(encoder, encoder->core->cycle);
	put_address(encoder, exception->handler);
}

static void put_timestamp(struct encoder *encoder, uint64_t time)
{
	put_atoms(encoder);
	put_byte(encoder, TIMESTAMP);
	put_timestamp_value(encoder, time, 9);
}

static void put_event(struct encoder *encoder)
{
	put_atoms(encoder);
	put_byte(encoder, EVENT_0);
}

const struct encoder_ops etm4_encoder = {
	.sync = put_sync,
	.waypoint = put_waypoint,
	.exception = put_exception,
	.context = put_context,
	.timestamp = put_timestamp,
	.trigger = put_event,
	.drain = drain,
};
