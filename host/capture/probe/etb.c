/* Stops an ETM and its ETB or ETF, and saves the trace as a dump that describes itself. */
#include "capture/log/dump_writer.h"
#include "capture/probe/components.h"
#include "decode/coresight/source.h"

#define CS_LAR        0xfb0
#define CS_LSR        0xfb4
#define CS_LSR_LOCKED (1u << 1)
#define CS_KEY        0xc5acce55

#define ETMCR             0x000
#define ETMCR_PROGRAMMING (1u << 10)
#define ETMSR             0x010
#define ETMSR_PROGRAMMING (1u << 1)
#define TRCPRGCTLR        0x004
#define TRCSTATR          0x00c
#define TRCSTATR_IDLE     (1u << 0)

#define CORTEX_M_ETM 0xe0041000
#define DUMP_ID_MAX  20
#define FRAME_SIZE   16
#define WORDS_MAX    SMALLER_IF_FUZZING(1u << 20, 1024)
/* Each poll takes a probe far longer than the hardware needs. */
#define POLLS_MAX 100

static const uint16_t register_offsets[] = {
	[REG_ETMCR] = ETMCR,         [REG_ETMIDR] = 0x1e4,          [REG_ETMCCER] = 0x1e8,
	[REG_ETMTRACEIDR] = 0x200,   [REG_TRCCONFIGR] = 0x010,      [REG_TRCTRACEIDR] = 0x040,
	[REG_TRCIDR0] = 0x1e0,       [REG_TRCIDR1] = 0x1e4,         [REG_TRCIDR2] = 0x1e8,
	[REG_TRCIDR8] = 0x180,       [REG_TRCIDR9] = 0x184,         [REG_TRCIDR10] = 0x188,
	[REG_TRCIDR11] = 0x18c,      [REG_TRCIDR12] = 0x190,        [REG_TRCIDR13] = 0x194,
	[REG_TRCAUTHSTATUS] = 0xfb8, [REG_TRCDEVARCH] = CS_DEVARCH,
};

/* After a failure, `err` stays set and no more accesses are made. */
struct session {
	struct target *target;
	struct components at;
	int err;
	char description[1024];
	bool is_formatted;
	uint32_t words; /* of trace */
};

#define describe(session, ...) \
	message_append((session)->description, sizeof((session)->description), " ", __VA_ARGS__)

static uint32_t get(struct session *session, uint64_t address)
{
	uint32_t value = 0;

	if (!session->err)
		session->err = target_read_word(session->target, address, &value);
	return value;
}

static void put(struct session *session, uint64_t address, uint32_t value)
{
	if (!session->err)
		session->err = session->target->write(session->target, address, value);
}

static void set_bits(struct session *session, uint64_t address, uint32_t bits)
{
	put(session, address, get(session, address) | bits);
}

static bool becomes_set(struct session *session, uint64_t address, uint32_t bit)
{
	for (int n = 0; n < POLLS_MAX; n++)
		if (get(session, address) & bit)
			return true;
	return false;
}

/* Returns whether it was locked. */
static bool unlock(struct session *session, uint64_t component)
{
	bool is_locked = get(session, component + CS_LSR) & CS_LSR_LOCKED;

	if (is_locked)
		put(session, component + CS_LAR, CS_KEY);
	return is_locked;
}

static void describe_source(struct session *session)
{
	uint64_t source = session->at.source;
	const struct trace_protocol *protocol = &etm4_protocol;

	if (!session->at.source_is_etm4) {
		unsigned int major = get(session, source + register_offsets[REG_ETMIDR]) >> 8 & 0xf;

		protocol = major == 3 ? &ptm_protocol : &etm3_protocol;
	}
	describe(session, "protocol=%s profile=%c", protocol->name,
		 source == CORTEX_M_ETM ? 'M' : 'A');
	for (enum trace_register reg = 0; reg < ARRAY_SIZE(register_offsets); reg++)
		if (trace_register_applies(reg, protocol))
			describe(session, "%s=%08" PRIx32, trace_register_name(reg),
				 get(session, source + register_offsets[reg]));
}

static void describe_image(struct session *session, const struct probe *probe)
{
	char id[2 * BUILD_ID_MAX + 1];

	if (*probe_build_id(probe, DUMP_ID_MAX, id))
		describe(session, "id=%s", id);
	describe(session, "offset=0x%" PRIx64, probe->mapping ? probe->mapping->offset : 0);
}

/* Stopping makes the unit send the trace that it still holds. False if it did not stop. */
static bool stop_source(struct session *session)
{
	uint64_t source = session->at.source;
	bool was_locked = unlock(session, source), is_etm4 = session->at.source_is_etm4;

	if (is_etm4)
		put(session, source + TRCPRGCTLR, 0);
	else
		set_bits(session, source + ETMCR, ETMCR_PROGRAMMING);

	bool is_idle = is_etm4 ? becomes_set(session, source + TRCSTATR, TRCSTATR_IDLE) :
				 becomes_set(session, source + ETMSR, ETMSR_PROGRAMMING);

	if (was_locked)
		put(session, source + CS_LAR, 0);
	return is_idle;
}

static bool stop_sink(struct session *session)
{
	uint64_t sink = session->at.sink;

	if (get(session, sink + BUF_FFSR) & BUF_FFSR_STOPPED)
		return true;
	/* These two bits must be set in separate writes. */
	set_bits(session, sink + BUF_FFCR, BUF_FFCR_STOP_FLUSH);
	set_bits(session, sink + BUF_FFCR, BUF_FFCR_FLUSH);
	return becomes_set(session, sink + BUF_FFSR, BUF_FFSR_STOPPED);
}

/* Finds how much trace there is, and points RRD at the oldest. */
static void prepare_reading(struct session *session, bool is_stopped)
{
	uint64_t sink = session->at.sink;
	uint32_t scale = session->at.sink_is_tmc ? 4 : 1; /* a TMC's pointers count bytes */
	uint32_t capacity = get(session, sink + BUF_SIZE), status = get(session, sink + BUF_STS);
	uint32_t written = get(session, sink + BUF_RWP) / scale, first = 0;
	bool is_wrapped = status & BUF_STS_FULL;

	if (!session->err && (capacity > WORDS_MAX || capacity % 4 || written >= capacity))
		session->err = target_fail(session->target, ERR_FORMAT,
					   "the buffer at 0x%08" PRIx64
					   " says that it is at word %" PRIu32 " of %" PRIu32,
					   sink, written, capacity);
	if (session->err)
		return;
	session->is_formatted = get(session, sink + BUF_FFCR) & BUF_FFCR_FORMAT;

	/* A formatter frame that was cut off has lost its flags, and cannot be decoded. */
	uint32_t partial = session->is_formatted ? written % (FRAME_SIZE / 4) : 0;
	uint32_t skipped = partial ? FRAME_SIZE / 4 : 0;

	session->words = is_wrapped ? capacity - skipped : written - partial;
	if (is_wrapped)
		first = (written - partial + skipped) % capacity;
	describe(session, "size=%" PRIu32 " formatted=%d wrapped=%d sink=%s", 4 * session->words,
		 session->is_formatted, is_wrapped, session->at.sink_is_tmc ? "ETF" : "ETB");
	/* A stopped TMC gives its trace once. With capture off it is plain RAM, as an ETB10 is. */
	if (session->at.sink_is_tmc && session->at.sink_is_capturing && is_stopped &&
	    !(status & TMC_STS_EMPTY) && get(session, sink + BUF_RRP) == first * scale)
		return;
	put(session, sink + BUF_CTL, 0);
	put(session, sink + BUF_RRP, first * scale);
}

/* Returns how many bytes could be read. */
static size_t read_trace(struct session *session, uint8_t *bytes)
{
	struct target *target = session->target;
	uint64_t address = session->at.sink + BUF_RRD;
	size_t size = 0;

	while (!session->err && size / 4 < session->words) {
		uint32_t words[FRAME_SIZE * 3];
		size_t count = MIN(session->words - size / 4, ARRAY_SIZE(words));

		session->err = target->read(target, address, words, count, true);
		/* All ones means "no data". A formatter frame cannot contain that word. */
		for (size_t n = 0; !session->err && n < count; n++)
			if (words[n] == UINT32_MAX && session->is_formatted)
				session->err = target_fail(
					target, ERR_FORMAT,
					"cannot read 0x%08" PRIx64
					": the buffer has no data at byte %zu of %" PRIu32,
					address, size + 4 * n, 4 * session->words);
		for (size_t n = 0; !session->err && n < 4 * count; n++)
			bytes[size++] = (uint8_t)(words[n / 4] >> 8 * (n % 4));
	}
	return size;
}

static int save_trace(struct session *session, FILE *out)
{
	if (!session->words)
		return target_fail(session->target, ERR_FORMAT,
				   "the buffer at 0x%08" PRIx64
				   " is empty; was the firmware built with CONFIG_TRACE_ETM=y?",
				   session->at.sink);

	uint8_t *bytes = malloc(4 * (size_t)session->words);

	if (!bytes)
		return diag_no_memory(session->target->diag);

	size_t size = read_trace(session, bytes);

	if (size)
		dump_write(out, 1, session->description, bytes, size);
	free(bytes);
	return session->err;
}

int etb_read(struct probe *probe, FILE *out)
{
	struct session session = { .target = probe->target, .description = "cause=request" };

	if ((session.err = components_find(probe, &session.at)))
		return session.err;
	describe_source(&session);
	describe_image(&session, probe);

	bool source_stopped = !session.at.sink_is_capturing || stop_source(&session);
	bool was_locked = unlock(&session, session.at.sink);
	bool sink_stopped = !session.at.sink_is_capturing || stop_sink(&session);

	if (!source_stopped || !sink_stopped)
		describe(&session, "unflushed=1");
	prepare_reading(&session, sink_stopped);
	if (!session.err && session.words && !session.at.sink_is_capturing)
		target_note(session.target,
			    "capture was off already, so the trace ends when it was turned off");
	if (!session.err)
		session.err = save_trace(&session, out);
	if (was_locked)
		put(&session, session.at.sink + CS_LAR, 0);
	return session.err;
}
