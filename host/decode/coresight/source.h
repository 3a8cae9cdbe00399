/* Describes a trace source, its protocol and its buffer: all that captures and decoders share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cpu_profile {
	PROFILE_A,
	PROFILE_R,
	PROFILE_M,
};

enum trace_register {
	/* ETMv3 and PTM */
	REG_ETMCR,
	REG_ETMIDR,
	REG_ETMCCER,
	REG_ETMTRACEIDR,
	/* ETMv4 and ETE */
	REG_TRCCONFIGR,
	REG_TRCTRACEIDR,
	REG_TRCIDR0,
	REG_TRCIDR1,
	REG_TRCIDR2,
	REG_TRCIDR8,
	REG_TRCIDR9,
	REG_TRCIDR10,
	REG_TRCIDR11,
	REG_TRCIDR12,
	REG_TRCIDR13,
	REG_TRCAUTHSTATUS,
	REG_TRCDEVARCH,
	/* ITM and DWT */
	REG_ITMTCR,
	REG_DWT_COMP0,
	REG_DWT_COMP1,
	REG_DWT_COMP2,
	REG_DWT_COMP3,
	TRACE_REGISTER_COUNT,
};

#define TRACE_ID_COUNT 128
/* The IDs that a source can have. The others are padding, or reserved. */
#define TRACE_ID_FIRST 0x01
#define TRACE_ID_LAST  0x6f
/* Matches every such ID that no other source of the buffer has. */
#define TRACE_ID_ANY 0xff

/* What the start of its buffer shows about an ITM. The decoder fills it in. */
struct source_survey {
	uint32_t unsynced_bytes; /* before the first sync packet, unless they are valid packets */
	uint32_t announced_hz;   /* the core's clock, if the firmware has said it; or 0 */
	bool is_unsound;         /* too many of its packets are faulty for an ITM */
	bool has_local_timestamps, has_samples, has_exceptions_or_values;
	bool has_records;            /* function records, in the text of port 0 */
	bool is_beside_instructions; /* the buffer also holds instruction trace */
};

struct trace_source {
	char name[64];
	const struct trace_protocol *protocol; /* NULL: its bytes are counted, but not decoded */
	enum cpu_profile profile;
	uint8_t id;
	uint32_t registers[TRACE_REGISTER_COUNT];
	void *user;      /* the caller's; the decoder passes it on */
	bool may_be_itm; /* only the CPU model was given, and that has an ITM as well as an ETM */
	struct source_survey survey;
};

/* The decoder's types, which a reader of captures does not need. */
struct exception_numbers;
struct flow_decoder;
struct packet;
struct packet_reader;
struct walker;

#define REG_BIT(name) (1u << REG_##name)

/*
 * One row of trace_protocols[], defined in the protocol's own folder. Only `name`, `title`, `parse`
 * and `format` are required. Any other member may be left NULL or 0, which means "has none".
 */
struct trace_protocol {
	const char *name;  /* for --protocol, dumps and reports */
	const char *title; /* in the heading of a packet listing, as perf spells it */
	bool armv8; /* its cores count as Armv8 or later, for snapshots and perf's context IDs */

	/* Registers */
	uint32_t registers; /* a REG_BIT() for each */
	enum trace_register id_register, config_register;
	unsigned int id_shift; /* of the trace ID, in a register that also has other fields */
	uint32_t config_cycles, config_timestamps; /* the bits that turn those on */
	/* The registers of a typical core, and those that differ on the M profile. */
	uint32_t defaults[TRACE_REGISTER_COUNT], m_defaults[TRACE_REGISTER_COUNT];

	struct {
		const char *pattern;   /* the device types to read: an extended fnmatch() pattern */
		const char *type;      /* the device type to write, if not `title` */
		const char *core_type; /* the core type to write, whatever the CPU model */
		unsigned int (*minor_version)(const struct trace_source *source);
		/* Adjusts a register's value for other readers. */
		uint32_t (*register_value)(const struct trace_source *source,
					   enum trace_register reg);
	} snapshot;

	/*
	 * The sync packet that decoding waits for: this many zero bytes, at most 11, and then 0x80.
	 * With 0, decoding starts at the first byte and resumes at the byte after a bad header; no
	 * thread decodes ahead; and a trace is never reported as having no sync.
	 */
	unsigned int sync_zeros;
	/* How many bytes after a sync packet it usually takes to learn the whole flow state. */
	unsigned int warm_up_size;
	/* Reads the packet whose header has been consumed. Returns an enum packet_kind. */
	int (*parse)(struct packet_reader *in, uint8_t header);
	/* A bad packet has all the bytes that `parse` read, and leaves the parser's state alone. */
	bool keeps_bad_packets;
	/* If nearly any bytes parse: whether a packet is one that a real unit sends. For detection.
	 */
	bool (*is_plausible)(const struct packet *packet);
	/* Whether unframed bytes show by themselves that they are of this protocol. */
	bool (*recognises)(const uint8_t *bytes, size_t size);
	/* For speed: headers that are whole packets, unless one of these config bits is set. */
	struct {
		uint8_t mask, pattern;
		uint32_t unless_config;
	} one_byte;
	/* Writes the part of a listing's line that follows the packet's bytes. Returns its end. */
	char *(*format)(char *out, const struct trace_source *source, const struct packet *packet);
	const struct exception_numbers *exceptions;

	/* Flow. Without `follow`, packets are only counted. */
	bool traces_instructions; /* `follow` gives ranges, and not only events such as samples */
	bool cycles_come_later;   /* as FLOW_CYCLES after the ranges that they count */
	size_t state_size; /* the bytes of flow_state.protocol_state that are in use at first */
	void (*configure)(struct walker *walker, const struct trace_source *source);
	void (*follow)(struct flow_decoder *decoder, const struct packet *packet);
	/* Before a gap and at the end: delivers or discards whatever `follow` has held back. */
	void (*flush)(struct flow_decoder *decoder);
	/* At the end of a piece: packs a state whose size varies, and returns the bytes in use. */
	size_t (*compact)(struct flow_decoder *decoder);
	/*
	 * Follows the commonest packets without the parser, while they begin before `end`. Returns
	 * where it stopped. PACKET_SIZE_MAX bytes after `end` are readable.
	 */
	const uint8_t *(*fast_path)(struct flow_decoder *decoder, const uint8_t *bytes,
				    const uint8_t *end);
	/* If `fast_path` joins atom packets up to `last`: finds the one being followed. */
	const uint8_t *(*packet_of_atom)(const uint8_t *last, unsigned int atoms_left);
};

extern const struct trace_protocol etm3_protocol, ptm_protocol, etm4_protocol, ete_protocol,
	itm_protocol;
/* Ends with NULL. */
extern const struct trace_protocol *const trace_protocols[];

/* By name, in either case. NULL if there is no such protocol. */
const struct trace_protocol *trace_protocol_find(const char *name);
/* "other" for NULL. */
const char *trace_protocol_name(const struct trace_protocol *protocol);

bool trace_register_applies(enum trace_register reg, const struct trace_protocol *protocol);
const char *trace_register_name(enum trace_register reg);

/* Sets the ID registers of a typical core, no trace options, and TRACE_ID_ANY. */
void trace_source_init(struct trace_source *source, const struct trace_protocol *protocol,
		       enum cpu_profile profile);
/*
 * Sets a register by its name in the manual, in either case. A trace ID register also sets `id`.
 * False if the source's protocol has no such register that matters to a decoder.
 */
bool trace_source_set(struct trace_source *source, const char *name, uint32_t value);

/* Whether the source is decoded, and gives executed ranges. */
bool trace_source_has_instructions(const struct trace_source *source);
/* Whether a source that is decoded was set up to count cycles, and to write timestamps. */
bool trace_source_counts_cycles(const struct trace_source *source);
bool trace_source_has_timestamps(const struct trace_source *source);

enum security_state {
	SECURITY_SECURE,
	SECURITY_NON_SECURE,
	SECURITY_ROOT,
	SECURITY_REALM,
};

/* The state that a core runs in, as far as the trace reports it. */
struct core_context {
	uint32_t context_id, vmid;
	uint8_t security;
	uint8_t exception_level; /* ETMv3 and PTM only report Hyp mode, which is level 2 */
	bool aarch64;
	bool has_exception_level, has_context_id, has_vmid;
	uint8_t unused[2]; /* zero, so that contexts compare as bytes */
};

/* Whether a buffer holds formatter frames. */
enum framing {
	FRAMING_AUTO,
	FRAMING_NONE,   /* the bytes of one source */
	FRAMING_MEMORY, /* frames, aligned to the start of the buffer */
	FRAMING_TPIU,   /* frames from a port: may start anywhere, and hold FSYNC and HSYNC */
};

/* As --framing spells them. */
const char *framing_name(enum framing framing);
bool framing_parse(const char *name, enum framing *framing);

struct trace_buffer {
	const char *name;
	enum framing framing;
	/* Without frames, the bytes are the first source's; its ID is 0 if it was TRACE_ID_ANY. */
	const struct trace_source *sources;
	size_t source_count;
	/* Without frames, the buffer may end with an ETB's stop mark: 0x01 and then zeros. */
	bool may_have_stop_mark;
};
