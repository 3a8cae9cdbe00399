/* One packet of any protocol. */
#pragma once

#include "decode/coresight/source.h"
#include "isa/isa.h"

#define PACKET_SIZE_MAX 32

enum packet_kind {
	/* Bytes that are not a packet. */
	PACKET_NOT_SYNC,
	PACKET_INCOMPLETE,
	PACKET_RESERVED,
	PACKET_BAD_SEQUENCE,
	PACKET_BAD_MODE, /* a packet that the trace unit's configuration rules out */

	PACKET_ASYNC,
	PACKET_ATOMS,
	PACKET_ADDRESS,
	PACKET_CONTEXT,
	PACKET_TIMESTAMP,
	PACKET_CYCLE_COUNT,
	PACKET_EXCEPTION_RETURN,
	PACKET_EVENT, /* in ETMv3 and PTM, the trigger */
	PACKET_IGNORE,

	/* ETMv3 and PTM */
	PACKET_ISYNC,
	PACKET_VMID,
	PACKET_WAYPOINT_UPDATE,
	PACKET_EXCEPTION_ENTRY,
	PACKET_DATA,
	PACKET_DATA_OUT_OF_ORDER,
	PACKET_DATA_PLACEHOLDER,
	PACKET_DATA_NOT_TRACED,
	PACKET_DATA_SUPPRESSED,
	PACKET_STORE_FAILED,

	/* ETMv4 and ETE */
	PACKET_TRACE_INFO,
	PACKET_TRACE_ON,
	PACKET_DISCARD,
	PACKET_OVERFLOW,
	PACKET_BRANCH_FUTURE_FLUSH,
	PACKET_EXCEPTION,
	PACKET_PE_RESET,
	PACKET_FUNCTION_RETURN,
	PACKET_COMMIT,
	PACKET_CANCEL, /* and Mispredict, which cancels nothing */
	PACKET_Q,
	PACKET_SOURCE_ADDRESS,
	PACKET_TRANSACTION_START,
	PACKET_TRANSACTION_COMMIT,
	PACKET_TRANSACTION_FAIL,
	PACKET_TIMESTAMP_MARKER,
	PACKET_INSTRUMENTATION,
	PACKET_DATA_SYNC_MARKER,
	PACKET_CONDITIONAL, /* the instruction, result and flush packets of conditional tracing */

	/* ITM, whose PACKET_TIMESTAMP has the low bits of the global timestamp */
	PACKET_STIMULUS,
	PACKET_DWT,
	PACKET_LOCAL_TIMESTAMP,
	PACKET_TIMESTAMP_HIGH,
	PACKET_EXTENSION,
	PACKET_KIND_COUNT,
};

/* Which fields of a packet hold something, and its one-bit fields. */
enum packet_flag {
	HAS_ADDRESS = 1 << 0,
	HAS_CYCLES = 1 << 1,
	HAS_COMMIT = 1 << 2,
	HAS_VALUE = 1 << 3,
	HAS_STATE = 1 << 4, /* the security state and exception level of `context` */
	HAS_CONTEXT_ID = 1 << 5,
	HAS_VMID = 1 << 6,
	HAS_EXCEPTION = 1 << 7,
	CHANGES_ISA = 1 << 8,
	MISPREDICTS = 1 << 9,
	CANCELS_INSTRUCTION = 1 << 10, /* ETMv3: the last one traced did not complete */
	FAULT_PENDING = 1 << 11,
	FIRST_AFTER_SYNC = 1 << 12, /* the Trace Info that decoding starts from */
	/* ETMv3 I-sync: `value` is the address of an unfinished load or store. */
	LOAD_STORE_IN_PROGRESS = 1 << 13,
	IN_DOUBT = 1 << 14, /* ITM: it follows a bad packet, so it may not start at a header */
};

enum isync_reason {
	ISYNC_PERIODIC,
	ISYNC_TRACE_ENABLED,
	ISYNC_OVERFLOW,
	ISYNC_DEBUG_EXIT,
};

/* The E1:E0 field of an ETMv4 Exception packet. */
enum exception_address {
	EXCEPTION_ADDRESS_FOLLOWS = 1,
	EXCEPTION_ADDRESS_IS_ALSO_TARGET = 2,
};

struct packet {
	uint64_t offset; /* in the buffer */
	const uint8_t *bytes;
	uint8_t size;
	uint8_t kind;
	uint16_t flags;

	/* The oldest atom is bit 0, and E is 1. */
	uint32_t atoms;
	uint8_t atom_count;

	/* In ETMv4 and ETE, ISA_A32 means A32 or A64: the context decides. */
	uint8_t isa;
	/* How many low bits of the address, or of the timestamp, the packet itself held. */
	uint8_t updated_bits;
	/* An isync_reason, exception_address, data tag, resume point, exception level or port. */
	uint8_t detail;
	uint16_t exception;
	uint8_t unknown_bits;  /* the high bits of the address that no packet has given yet */
	uint8_t unlisted_bits; /* flags in the last byte, which OpenCSD lists only in words */
	uint64_t address;
	/* A timestamp, data value, Q count, event mask, INFO field or TRCIT operand. */
	uint64_t value;
	uint32_t cycles; /* in a Trace Info, the threshold */
	uint32_t commit; /* in a Trace Info, the speculation depth */
	uint32_t cancel;
	struct core_context context;
};
