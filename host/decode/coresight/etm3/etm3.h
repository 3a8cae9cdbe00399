/* What the files of the ETMv3 decoder share with each other, and with PTM, which extends ETMv3. */
#pragma once

#include "decode/coresight/packet_fields.h"
#include "decode/coresight/registers.h"
#include "decode/flow/flow_decoder.h"

#define ETM3_ATOMS_MAX       16
#define ETM3_DEFERRED_EVENTS 4

/*
 * The members of struct trace_protocol that are the same for ETMv3 and PTM. The warm-up is long
 * because the I-sync and the timestamp may come well after the A-sync.
 */
#define ETM3_FAMILY                                                                              \
	.registers = REG_BIT(ETMCR) | REG_BIT(ETMIDR) | REG_BIT(ETMCCER) | REG_BIT(ETMTRACEIDR), \
	.id_register = REG_ETMTRACEIDR, .config_register = REG_ETMCR,                            \
	.config_cycles = ETMCR_CYCLE_ACCURATE, .config_timestamps = ETMCR_TIMESTAMPS,            \
	.snapshot.minor_version = etm3_minor_version, .sync_zeros = 5, .warm_up_size = 2304,     \
	.exceptions = &etm3_exceptions, .traces_instructions = true

extern const struct exception_numbers etm3_exceptions;
unsigned int etm3_minor_version(const struct trace_source *source);

static inline bool etmcr_has(const struct trace_source *source, uint32_t options)
{
	return source->registers[REG_ETMCR] & options;
}

/* A P-header: `waits` cycles, and then the atoms, each after `waits_per_atom` more cycles. */
struct p_header {
	uint16_t atoms; /* the oldest is bit 0, and E is 1 */
	uint8_t atom_count;
	uint8_t waits, waits_per_atom;
	bool valid;
};

/* PTM's atom packets have the same headers. */
static inline bool etm3_is_p_header(uint8_t header)
{
	return (header & 0x81) == 0x80;
}

static inline struct p_header etm3_p_header(uint8_t header, bool cycle_accurate)
{
	unsigned int bit6 = header >> 6 & 1, run = header >> 2 & (cycle_accurate ? 7 : 15);
	unsigned int first = !(header & 8), second = !(header & 4);

	if ((header & 0x73) == 0x02) /* format 2 */
		return (struct p_header){ first | second << 1, 2, cycle_accurate, 0, true };
	if (cycle_accurate && (header & 0x7b) == 0x12) /* format 4 */
		return (struct p_header){ second, 1, 0, 0, true };
	if (header & 2)
		return (struct p_header){ 0 };
	if (cycle_accurate && (header & 0x20)) /* format 3 */
		return (struct p_header){ bit6, bit6, run + 1, 0, true };
	if (cycle_accurate && header == 0x80) /* format 0, which only ETMv3.0 writes */
		return (struct p_header){ 0, 0, 1, 0, true };
	return (struct p_header){ (1u << run) - 1, run + bit6, 0, cycle_accurate, true };
}

/* A branch address as a packet encodes it. Its meaning depends on the instruction set. */
struct compressed_address {
	uint32_t value;
	uint8_t width;
	uint8_t fifth_byte; /* if there was one, it names the instruction set */
	bool is_full;
	bool info_follows;
};

/* In the alternative encoding a short address can be followed by exception information. */
struct compressed_address etm3_read_address(struct packet_reader *in, uint8_t first,
					    bool alternative);
/* Gives the packet its address. False if the fifth byte names no instruction set. */
bool etm3_expand_address(struct packet_reader *in, const struct compressed_address *address);

/* How many high bits of a parser's address are unknown, once `updated_bits` have come. */
static inline uint8_t etm3_unknown_bits(uint8_t *known_bits, uint8_t updated_bits)
{
	*known_bits = MAX(*known_bits, updated_bits);
	return 32 - *known_bits;
}

/* The first exception information byte, after the address has been expanded. */
void etm3_apply_exception_byte(struct packet_reader *in, uint8_t byte);
/* The byte that holds the upper bits of the exception number. */
void etm3_apply_second_exception_byte(struct packet_reader *in, uint8_t byte);
/* The AltISA bit selects ThumbEE instead of Thumb. */
void etm3_apply_alternative_isa(struct packet_reader *in, bool alternative);

void etm3_apply_isync(struct packet_reader *in, uint32_t address, uint8_t info);
void etm3_read_context_id(struct packet_reader *in);

/* The packets that are the same in both; PACKET_RESERVED for any other. */
enum packet_kind etm3_read_shared_packet(struct packet_reader *in, uint8_t header);
int etm3_parse(struct packet_reader *in, uint8_t header);

char *etm3_format(char *out, const struct trace_source *source, const struct packet *packet);
char *ptm_format(char *out, const struct trace_source *source, const struct packet *packet);

/* An exception can cancel the last instruction, so it is held until the next one is traced. */
struct etm3_state {
	struct instruction_range run, last; /* `last` follows `run`; either may be empty */
	struct flow_event deferred[ETM3_DEFERRED_EVENTS]; /* events that came after `last` */
	uint64_t cycles;                                  /* since the last instruction */
	uint8_t deferred_count;
	uint8_t in_it_block;
	bool half_done;  /* a 32-bit Thumb instruction has had one of its two atoms */
	bool unstacking; /* the last thing traced was a return from an M-profile exception */
	uint8_t unused[4];
};

static inline struct etm3_state *etm3_state(const struct flow_decoder *decoder)
{
	return protocol_state(decoder);
}

void etm3_follow(struct flow_decoder *decoder, const struct packet *packet);
void etm3_follow_atoms(struct flow_decoder *decoder, struct p_header fields);
/* Reports the events that an I-sync implies, and moves to its address. */
void etm3_follow_isync(struct flow_decoder *decoder, const struct packet *packet);
/* While the core is halted: whether to drop a packet. Only an I-sync or a reset ends the halt. */
bool etm3_drops_while_halted(struct flow_decoder *decoder, const struct packet *packet);
void etm3_flush(struct flow_decoder *decoder);
const uint8_t *etm3_fast_path(struct flow_decoder *decoder, const uint8_t *bytes,
			      const uint8_t *end);
struct flow_event etm3_timestamp_event(const struct trace_source *source,
				       const struct packet *packet);
