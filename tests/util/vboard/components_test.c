/* Register behaviour that needs exact timing or exact bytes, tested without Unicorn. */
#include "support/unit.h"
#include "vboard/coresight/etm4_registers.h"
#include "vboard/coresight/sink.h"

#define RAM_SIZE 64
#define TMC_MODE 0x028

static const struct named_value ids[] = { { "TRCIDR2", 4 }, { 0 } };
static const struct component_spec specs[] = {
	{ "source", &etm4_type, 0x1000, .ids = ids },
	{ "etb", &etb_type, 0x2000, .ram_size = RAM_SIZE },
	{ "etf", &tmc_type, 0x3000, .ram_size = RAM_SIZE },
	{ 0 },
};

static char message[DIAG_MESSAGE_SIZE];
static struct core_state core;
static struct executed_list executed;
static struct coresight coresight;
static struct component *unit;

static void keep_note(void *ctx, const char *text)
{
	(void)ctx;
	snprintf(message, sizeof(message), "%s", text);
}

static int build(void **state)
{
	static struct diag diag = { .note = keep_note };

	coresight = (struct coresight){ .diag = &diag, .core = &core, .executed = &executed };
	message[0] = '\0';
	assert_int_equal(coresight_build(&coresight, specs, 0), 0);
	coresight_reset(&coresight);
	unit = coresight_find(&coresight, *state);
	component_bus_write(unit, CS_LAR, CS_KEY);
	return 0;
}

static int release(void **state)
{
	(void)state;
	coresight_free(&coresight);
	return 0;
}

static uint32_t get(uint32_t offset)
{
	return component_bus_read(unit, offset);
}

static void put(uint32_t offset, uint32_t value)
{
	component_bus_write(unit, offset, value);
}

/* Sends the bytes 0, 1, 2 and so on. */
static void send_count(unsigned int size)
{
	for (unsigned int n = 0; n < size; n++)
		unit->spec->type->receive(unit, 0, &(struct transfer){ 0x10, &(uint8_t){ n }, 1 });
}

static void flush_and_stop(void)
{
	put(SINK_FFCR, get(SINK_FFCR) | FFCR_STOP_ON_FLUSH);
	put(SINK_FFCR, get(SINK_FFCR) | FFCR_FLUSH);
	assert_true(get(SINK_FFCR) & FFCR_FLUSH);
	core.cycle += STATUS_DELAY_CYCLES;
	assert_false(get(SINK_FFCR) & FFCR_FLUSH);
}

static void keep_frame(void *ctx, const uint8_t frame[FORMATTER_FRAME_SIZE])
{
	memcpy(ctx, frame, FORMATTER_FRAME_SIZE);
}

static void the_formatter_delays_an_id_that_falls_on_an_odd_byte(void **state)
{
	static const uint8_t expected[FORMATTER_FRAME_SIZE] = {
		0x21, 0xaa, 0x54, 0x66, 0x23, 0x77, 0x10, 0x20, 0x01, [15] = 0x06
	};
	uint8_t frame[FORMATTER_FRAME_SIZE] = { 0 };
	struct formatter formatter = { .emit = keep_frame, .ctx = frame };

	(void)state;
	for (const char *byte = "\xaa\x55\x66\x77"; *byte; byte++)
		formatter_put(&formatter, 0x10, *byte);
	formatter_put(&formatter, 0x11, 0x10);
	formatter_put(&formatter, 0x11, 0x20);
	formatter_pad(&formatter);
	assert_memory_equal(frame, expected, FORMATTER_FRAME_SIZE);
}

static void locks_and_claims(void **state)
{
	(void)state;
	put(CS_CLAIMSET, 2);
	assert_int_equal(get(CS_CLAIMSET), 0xf);
	assert_int_equal(get(CS_CLAIMCLR), 2);
	put(CS_LAR, 0);
	put(CS_CLAIMCLR, 2);
	assert_int_equal(get(CS_LSR), 3);
	assert_int_equal(get(CS_CLAIMCLR), 2);
	assert_non_null(strstr(message, "diagnosis: etb: a write to offset 0xfa4 is dropped"));
}

static void an_etm4_is_configured_only_once_idle(void **state)
{
	(void)state;
	put(4 * TRCVICTLR, 0x201);
	put(4 * TRCPRGCTLR, 1);
	core.cycle += STATUS_DELAY_CYCLES;
	put(4 * TRCPRGCTLR, 0);
	put(4 * TRCTRACEIDR, 0x10);
	assert_int_equal(get(4 * TRCSTATR), 0);
	assert_int_equal(get(4 * TRCTRACEIDR), 0);
	assert_non_null(strstr(message, "IDLE"));
	core.cycle += STATUS_DELAY_CYCLES;
	put(4 * TRCTRACEIDR, 0x10);
	assert_int_equal(get(4 * TRCSTATR), 3);
	assert_int_equal(get(4 * TRCTRACEIDR), 0x10);
}

static void an_etb_is_read_with_capture_off_after_a_write_to_rrp(void **state)
{
	(void)state;
	put(SINK_CTL, 1);
	send_count(6);
	flush_and_stop();
	assert_int_equal(get(SINK_RRD), SINK_NO_DATA);
	put(SINK_CTL, 0);
	assert_int_equal(get(SINK_RRD), SINK_NO_DATA);
	assert_int_equal(coresight.diagnoses, 2);
	put(SINK_RRP, 0);
	assert_int_equal(get(SINK_RWP), 2);
	assert_int_equal(get(SINK_RRD), 0x03020100);
	assert_int_equal(get(SINK_RRD), 0x00010504); /* with the stop mark */
}

static void a_trigger_stops_an_etb_some_words_later(void **state)
{
	(void)state;
	put(SINK_TRG, 3);
	put(SINK_FFCR, FFCR_STOP_ON_TRIGGER);
	put(SINK_CTL, 1);
	unit->spec->type->trigger(unit);
	send_count(200);
	assert_int_equal(get(SINK_STS), 0xe);
	assert_int_equal(get(SINK_RWP), 4);
	assert_int_equal(coresight.diagnoses, 0);
}

static void a_tmc_shows_its_trigger_only_after_the_count(void **state)
{
	(void)state;
	put(SINK_TRG, 5);
	put(SINK_FFCR, FFCR_STOP_ON_TRIGGER);
	put(SINK_CTL, 1);
	unit->spec->type->trigger(unit);
	send_count(8);
	assert_int_equal(get(SINK_STS), 0);
	assert_int_equal(get(SINK_TRG), 3);
	send_count(200);
	assert_int_equal(get(SINK_STS), 0xe);
	assert_int_equal(get(SINK_TRG), 0);
	assert_int_equal(get(SINK_RWP), 4 * (5 + 1 + 1)); /* with the stop mark */
}

static void a_wrapped_etf_is_read_from_its_oldest_word(void **state)
{
	(void)state;
	put(SINK_CTL, 1);
	send_count(RAM_SIZE + 8);
	assert_int_equal(get(SINK_STS), 1); /* full, and not ready */
	flush_and_stop();
	assert_int_equal(get(SINK_RWP), 12);
	assert_int_equal(get(SINK_RRD), 0x0f0e0d0c);
	for (unsigned int n = 1; n < RAM_SIZE / 4; n++)
		assert_int_not_equal(get(SINK_RRD), SINK_NO_DATA);
	assert_int_equal(get(SINK_RRD), SINK_NO_DATA);
	assert_int_equal(get(SINK_STS), 0x1d); /* full and empty at once */
	assert_int_equal(coresight.diagnoses, 0);
}

static void an_etf_loses_its_last_frame_without_a_flush(void **state)
{
	(void)state;
	put(SINK_FFCR, 1);
	put(SINK_CTL, 1);
	put(TMC_MODE, 2);
	assert_int_equal(get(TMC_MODE), 0);
	send_count(20);
	put(SINK_CTL, 0);
	assert_int_equal(get(SINK_RWP), FORMATTER_FRAME_SIZE);
	assert_non_null(strstr(message, "the last frame is lost"));
}

static void a_software_fifo_keeps_the_oldest(void **state)
{
	(void)state;
	put(TMC_MODE, 1);
	put(SINK_CTL, 1);
	send_count(3 * RAM_SIZE);
	assert_int_equal(get(SINK_STS), 1);
	assert_int_equal(get(SINK_RRD), 0x03020100);
	assert_int_equal(get(SINK_STS), 0);
}

#define TEST_ON(component, test) \
	cmocka_unit_test_prestate_setup_teardown(test, build, release, component)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_formatter_delays_an_id_that_falls_on_an_odd_byte),
		TEST_ON("etb", locks_and_claims),
		TEST_ON("source", an_etm4_is_configured_only_once_idle),
		TEST_ON("etb", an_etb_is_read_with_capture_off_after_a_write_to_rrp),
		TEST_ON("etb", a_trigger_stops_an_etb_some_words_later),
		TEST_ON("etf", a_tmc_shows_its_trigger_only_after_the_count),
		TEST_ON("etf", a_wrapped_etf_is_read_from_its_oldest_word),
		TEST_ON("etf", an_etf_loses_its_last_frame_without_a_flush),
		TEST_ON("etf", a_software_fifo_keeps_the_oldest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
