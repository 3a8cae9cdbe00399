/* What a core executed: ranges of instructions, and the rarer events between them. */
#pragma once

#include "decode/coresight/exceptions.h"
#include "decode/coresight/source.h"
#include "model/instruction_trace.h"

enum flow_event_kind {
	/* What follows does not continue what came before: tracing was off or filtered. */
	FLOW_TRACE_ON,
	/* Trace is missing here. */
	FLOW_GAP,
	FLOW_EXCEPTION,
	/* After the range that ends in the return. For ETE it is inferred from the code. */
	FLOW_EXCEPTION_RETURN,
	/* The first context, and each change. */
	FLOW_CONTEXT,
	FLOW_TIMESTAMP,
	/* Cycles that no range carries: in ETMv4 and ETE, all since the previous FLOW_CYCLES. */
	FLOW_CYCLES,
	/* A Q element: `value` instructions ran from `address` by a path that was not traced. */
	FLOW_UNKNOWN_PATH,
	FLOW_TRANSACTION_START,
	FLOW_TRANSACTION_COMMIT,
	FLOW_TRANSACTION_FAIL,
	/* ETMv4 event number `value`; in ETMv3 and PTM the trigger, as number 0. */
	FLOW_TRACE_EVENT,
	/* The operand of a TRCIT instruction, in `value`. */
	FLOW_INSTRUMENTATION,
	/* The place that the next timestamp refers to. */
	FLOW_TIMESTAMP_MARKER,
	/* Armv8-M: the branch just before was a function return. */
	FLOW_FUNCTION_RETURN,

	/* From an ITM. The events after a local timestamp happened at its time, the sum of all so
	 * far. */
	FLOW_LOCAL_TIMESTAMP,
	FLOW_STIMULUS,
	/* The PC was at `address`; or the core slept; or it ran code that may not be traced. */
	FLOW_SAMPLE,
	FLOW_SAMPLE_ASLEEP,
	FLOW_SAMPLE_PROHIBITED,
	/* The handler of exception `value`. 0 is thread mode. */
	FLOW_HANDLER_ENTERED,
	FLOW_HANDLER_LEFT,
	FLOW_HANDLER_RESUMED,
	/* A comparator matched. `address` is the instruction's, and `value` the data. */
	FLOW_DATA_ACCESS,
	/* `value` has a bit for each of the DWT's counters, or of the PMU's, that wrapped. */
	FLOW_COUNTER_WRAP,
	FLOW_PMU_OVERFLOW,
};

enum trace_on_reason {
	TRACE_ON_ENABLED,
	TRACE_ON_DEBUG_EXIT,
};

/* A size is in bytes, and is 0 if that part was not traced. */
struct data_access {
	uint32_t address; /* its low `address_size` bytes */
	uint8_t comparator, address_size, size;
	bool is_write;
};

struct flow_event {
	enum flow_event_kind kind;
	uint64_t offset; /* of the packet, in the buffer */
	/* An exception's preferred return address, or as the kind or cause says. */
	uint64_t address;
	bool has_address;
	bool is_undated; /* ITM: no local timestamp came for it */
	/* The timestamp, the cycles, the protocol's exception number, or as the kind says. */
	uint64_t value;
	union {
		enum trace_on_reason reason;
		enum gap_cause cause;
		enum exception_kind exception;
		struct core_context context;
		struct data_access access;
		struct {
			uint8_t port, size;
		} stimulus;
	};
};

/* A negative return stops the decoder with that error. Either function may be NULL. */
struct flow_sink {
	int (*ranges)(void *ctx, const struct trace_source *source,
		      const struct instruction_range *ranges, size_t count);
	int (*event)(void *ctx, const struct trace_source *source, const struct flow_event *event);
	void *ctx;
};

/* Where the code comes from. */
struct code_reader {
	/*
	 * The bytes at an address and how many are contiguous, or NULL. Several threads call
	 * it at once. Results are cached until the buffer ends.
	 */
	const uint8_t *(*read)(void *ctx, const struct trace_source *source,
			       const struct core_context *context, uint64_t address,
			       size_t *available);
	void *ctx;
	/* The code depends on the context ID or the VMID. If not, read() is given neither. */
	bool per_process;
};
