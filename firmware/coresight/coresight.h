/*
 * Programs a core's trace unit and the chip's trace buffer, and prints what they captured.
 * Freestanding: no heap, no libc and no global state. The calls on one session must not interrupt
 * each other, and must run on the core that is traced. See docs/firmware/hardware-trace.md.
 */
#pragma once

#include "coresight_config.h"
#include "coresight_path.h"
#include "fwtrace_frame.h"

FWTRACE_BEGIN_C

/* Functions return zero or one of these, and leave the details in the session's `failure`. */
enum coresight_error {
	CORESIGHT_ERR_ABSENT = -1,       /* no unit at that address */
	CORESIGHT_ERR_WRONG_KIND = -2,   /* a unit, but not the one that the path names */
	CORESIGHT_ERR_NO_BUFFER = -3,    /* no on-chip buffer */
	CORESIGHT_ERR_CLOCK = -4,        /* a clock register did not take its value */
	CORESIGHT_ERR_LOCKED = -5,       /* writes ignored: the software lock */
	CORESIGHT_ERR_OS_LOCKED = -6,    /* writes ignored: the OS lock */
	CORESIGHT_ERR_UNCLOCKED = -7,    /* writes ignored */
	CORESIGHT_ERR_POWERED_DOWN = -8, /* writes ignored */
	CORESIGHT_ERR_CLAIMED = -9,      /* by a debugger */
	CORESIGHT_ERR_OWNED = -10,       /* by other software */
	CORESIGHT_ERR_DENIED = -11,      /* by AUTHSTATUS */
	CORESIGHT_ERR_STUCK = -12,       /* the unit did not change state in time */
	CORESIGHT_ERR_FLUSH = -13,       /* a flush timed out */
	CORESIGHT_ERR_MEMORY = -14,      /* the ETR or TRBE could not write its buffer */
	CORESIGHT_ERR_BAD_BUFFER = -15,  /* that buffer is misaligned or too small */
	CORESIGHT_ERR_NO_TRIGGER = -16,  /* stop-when-full cannot be armed */
	CORESIGHT_ERR_OPTION = -17,      /* the unit lacks what an option asks for */
	CORESIGHT_ERR_RESOURCES = -18,   /* too few comparators, counters or selectors */
	CORESIGHT_ERR_ARGUMENT = -19,
	CORESIGHT_ERR_BUSY = -20,       /* called from inside another call */
	CORESIGHT_ERR_EMPTY = -21,      /* there is no capture to read */
	CORESIGHT_ERR_BAD_READ = -22,   /* the buffer gave an invalid word */
	CORESIGHT_ERR_NO_TRACE = -23,   /* the self-test's trace is missing or wrong */
	CORESIGHT_ERR_CLOCK_LOST = -24, /* a clock was turned off while the trace ran */
	CORESIGHT_ERR_ERRATUM = -25,    /* this revision of the unit does not work */
	CORESIGHT_ERR_OVERFLOW = -26,   /* the sink dropped trace that it could not store in time */
};

struct coresight_failure {
	int error;
	const char *unit; /* its kind, or NULL */
	uintptr_t address;
	const char *detail; /* or NULL */
	uint32_t needed, found;
};

enum coresight_flag {
	CORESIGHT_CYCLE_ACCURATE = 1 << 0,
	CORESIGHT_TIMESTAMPS = 1 << 1,
	CORESIGHT_BRANCH_BROADCAST = 1 << 2,
	CORESIGHT_RETURN_STACK = 1 << 3,
	CORESIGHT_STOP_WHEN_FULL = 1 << 4, /* keep the oldest trace instead of the newest */
	CORESIGHT_UNFORMATTED = 1 << 5,    /* one source's bytes, without formatter frames */
	CORESIGHT_SET_PORT_SIZE = 1 << 6,  /* apply port_size; else keep the unit's setting */
};

#define CORESIGHT_RANGES_MAX 4

/* `end` is exclusive. The Thumb bit of either address is ignored. */
struct coresight_range {
	uintptr_t start, end;
	bool exclude;
};

/* If all zero, everything is traced into a circular buffer. Changes apply at the next start. */
struct coresight_options {
	uint32_t flags;           /* of enum coresight_flag */
	uint32_t cycle_threshold; /* ETMv4, ETE: least cycles between counts; 0 for the finest */
	uint32_t port_size;       /* ETMv3: the 4-bit code of ETMCR */
	uint32_t context_id_size; /* 0, 1, 2 or 4 bytes; ETMv4 and ETE have one size of their own */
	uint32_t range_count;
	struct coresight_range ranges[CORESIGHT_RANGES_MAX];
	struct coresight_selection selection;
};

enum coresight_state {
	CORESIGHT_IDLE,
	CORESIGHT_RUNNING,
	CORESIGHT_STOPPED, /* and holding a capture */
	CORESIGHT_BUSY,
};

/* What the source's ID registers say, and how it was last programmed. */
struct coresight_source {
	uint32_t protocol;  /* one of enum coresight_protocol */
	uint32_t abilities; /* the first four of enum coresight_flag */
	uint32_t address_pairs, selector_pairs, sequencer_states;
	uint32_t counters;     /* full counters only, not a reduced-function one */
	uint32_t sync_period;  /* in bytes */
	uint32_t control;      /* ETMCR or TRCCONFIGR while tracing */
	uint32_t architecture; /* ETMIDR or TRCDEVARCH */
	uint32_t id[14];       /* ETMCCR and ETMCCER, or TRCIDR0 to 13 */
};

/* The state of the trace buffer. Sizes and positions are in bytes. */
struct coresight_capture {
	size_t capacity, size;
	size_t position; /* in the buffer, of the next byte to read */
	uint32_t flags;  /* the options that it was taken with */
	bool wrapped;    /* older trace was overwritten */
	bool filled;     /* newer trace was discarded */
	bool unflushed;  /* the newest trace may not have reached the buffer */
};

/* For the dump's description. All of it is optional. */
struct coresight_image {
	const uint8_t *build_id;
	size_t build_id_size;
	uintptr_t load_offset; /* run-time addresses minus link-time addresses */
};

struct coresight_register {
	const char *name; /* the host looks for the crash at the one called "pc" */
	uintptr_t value;
};

/* For the description of a dump whose cause is a fault or a hang. All of it is optional. */
struct coresight_fault {
	const char *reason; /* a few words */
	const struct coresight_register *registers;
	size_t register_count; /* a retained dump has room for 6 */
};

struct coresight_compressor;

/*
 * A session. Set `path`, `write` and any hooks and options that you need. All the other fields must
 * be zero at first, as they are in static storage.
 */
struct coresight {
	const struct coresight_path *path;
	fwtrace_write_fn *write; /* the console; messages may come in parts of a line */
	void *ctx;               /* for `write` and the hooks */
	/* Called for each line of a dump. */
	void (*watchdog)(void *ctx);
	/* Called before an address is touched that may hang the bus. See coresight_announce(). */
	void (*announce)(struct coresight *cs, const char *what, uintptr_t address);
	/* Cleans and invalidates caches that the core's own instructions do not reach. */
	void (*flush_outer_cache)(void *ctx, uintptr_t start, size_t size);

	/* The drivers write these; anybody may read them. */
	enum coresight_state state;
	const struct coresight_unit *unit; /* the one last accessed */
	struct coresight_failure failure;  /* the latest call's first failure */
	struct coresight_capture capture;
	uint32_t starts, dumps;
	struct coresight_source source;
	uintptr_t drain; /* not 0 while coresight_drain() writes a dump that the next can follow */

	struct coresight_options options;
	struct coresight_image image;
	struct coresight_fault fault;
	uint32_t baud; /* of the console. If not 0, a dump begins by saying how long it will take */
	/* The host leaves out of profiles every interrupt whose handler calls this function. */
	void (*poll)(void);
	/* The value of `starts` after coresight_drain(). Zero it if a handler ran during that call.
	 */
	uint32_t drained_at;

	/* Private. */
	struct coresight_selection active;
	uint32_t saved[CORESIGHT_SAVED_MAX];
	bool have_saved;
	struct coresight_compressor *compressor;
	void (*probed)(struct coresight *cs); /* called as a start is about to enable the source */
};

/* Discards any capture that was not read. Does nothing if already running. */
int coresight_start(struct coresight *cs);
/* Does nothing unless running. After a failure, whatever reached the buffer can still be dumped. */
int coresight_stop(struct coresight *cs);
/* Drops a stopped capture and releases the sink. */
void coresight_discard(struct coresight *cs);

/* How many bytes the buffer holds now, of capture.capacity. Cheap enough to call while running. */
size_t coresight_level(struct coresight *cs);

/*
 * Takes the next bytes of a stopped capture, oldest first, and lowers capture.size. `size` is a
 * multiple of 4 or all that is left.
 */
int coresight_read(struct coresight *cs, uint8_t *bytes, size_t size);

/* Registers as they are now. Those that a unit does not have are 0. */
struct coresight_info {
	size_t level;
	uint32_t source_control, source_status;
	uint32_t write_pointer, read_pointer, sink_status, formatter_control;
};

/* Also fills in `source` and capture.capacity. Does not disturb a trace. */
int coresight_info(struct coresight *cs, struct coresight_info *info);

enum coresight_cause {
	CORESIGHT_CAUSE_REQUEST,
	CORESIGHT_CAUSE_EXIT,
	CORESIGHT_CAUSE_FAULT,
	CORESIGHT_CAUSE_HANG, /* from the interrupt handler of a watchdog or timer */
};

/* Each of these stops the trace, writes the buffer out as text and empties it. */
int coresight_dump(struct coresight *cs, enum coresight_cause cause);
int coresight_dump_to(struct coresight *cs, enum coresight_cause cause, fwtrace_write_fn *write,
		      void *ctx);
/* As the OMAP3 kernel driver's SysRq-v did: hex, with no description and no checksums. */
int coresight_dump_legacy(struct coresight *cs);
/* Into memory that survives a reset, aligned to 4 bytes. Keeps the newest trace that fits. */
int coresight_dump_retained(struct coresight *cs, enum coresight_cause cause, void *memory,
			    size_t size);

/*
 * Dumps, and starts the trace again if it was running. Call it with interrupts masked: the host
 * then carries call stacks over to the next dump, and leaves the call out of profiles.
 */
int coresight_drain(struct coresight *cs, fwtrace_write_fn *write, void *ctx);

/* Says how long so many characters take at the session's `baud`, if that is set. */
void coresight_print_duration(struct coresight *cs, size_t characters);

/* Prints and forgets the dump that an earlier boot retained. False if there is none. */
bool coresight_print_retained(struct coresight *cs, void *memory, size_t size);

/* The first describes an error code. The second prints the session's `failure` as one line. */
const char *coresight_strerror(int error);
void coresight_print_failure(struct coresight *cs);
/* An `announce` hook that prints on the console. A start then also says when all is well. */
void coresight_announce(struct coresight *cs, const char *what, uintptr_t address);

struct coresight_component {
	uintptr_t address;
	unsigned int depth; /* 0 for the table that the walk began with */
	const char *kind;   /* such as "ETF"; "nothing" if a listed address does not answer */
	const struct coresight_driver *driver; /* NULL if none here drives it */
	uint32_t part;                         /* its 12-bit number */
	uint32_t devtype, devarch;
};

typedef void coresight_found_fn(void *ctx, const struct coresight_component *component);

/* Turns the clocks on and walks the path's ROM tables, which list units but not their wiring. */
int coresight_discover(struct coresight *cs, coresight_found_fn *found, void *ctx);

/* Traces a known loop, printing each step. On success that trace is left to be dumped. */
int coresight_selftest(struct coresight *cs);

FWTRACE_END_C
