/* The ITM and DWT protocol: appendix D4 of Arm DDI 0403, and chapter F1 of DDI 0553. */
#pragma once

#include "decode/coresight/packet_fields.h"
#include "decode/coresight/registers.h"
#include "decode/flow/flow.h"

#define ITM_SYNC_ZEROS 5

/* The `detail` of a PACKET_DWT is one of these, or that of a comparator's packet. */
enum dwt_id {
	DWT_COUNTER_WRAP = 0,
	DWT_EXCEPTION = 1,
	DWT_PC_SAMPLE = 2,
	DWT_PMU_OVERFLOW = 3,
	/* Bits 2:1 of the rest are the comparator. Bit 0 means an address, or a write. */
	DWT_DATA_PC_OR_ADDRESS = 8,
	DWT_DATA_VALUE = 16,
	DWT_ID_END = 24,
};

#define DWT_COMPARATOR(id)            FIELD(id, 2, 1)
#define DWT_EXCEPTION_NUMBER(payload) FIELD(payload, 8, 0)
#define DWT_EXCEPTION_ACTION(payload) FIELD(payload, 13, 12)

/* The `detail` of a PACKET_TIMESTAMP, which holds the low bits of the global timestamp. */
#define GLOBAL_CLOCK_CHANGED (1u << 0)
#define GLOBAL_HIGH_BITS_DUE (1u << 1)
#define GLOBAL_LOW_BITS      26

static inline unsigned int itm_payload_size(const struct packet *packet)
{
	return packet->size - 1u;
}

static inline bool itm_selects_page(uint8_t header)
{
	return (header & 0x8f) == 0x08;
}

int itm_parse(struct packet_reader *in, uint8_t header);
/* The kind of packet that a header starts. */
enum packet_kind itm_header_kind(uint8_t header);
/* Whether the architecture defines the packet: of a PACKET_DWT, its ID, size and payload. */
bool itm_packet_is_defined(const struct packet *packet);
bool itm_recognise(const uint8_t *bytes, size_t size);

char *itm_format(char *out, const struct trace_source *source, const struct packet *packet);

struct flow_decoder;

void itm_follow(struct flow_decoder *decoder, const struct packet *packet);
void itm_flush(struct flow_decoder *decoder);

/* A local timestamp follows the packets that it dates, so their events wait for it. */
#define ITM_HELD_MAX 64

struct itm_flow {
	uint64_t local_time, global_time;
	bool has_local_time, awaits_high_bits;
	size_t held_count;
	struct flow_event held[ITM_HELD_MAX];
};
