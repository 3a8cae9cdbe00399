#include <string.h>

#include "coresight_buffer.h"
#include "coresight_etm4.h"
#include "fake_chip.h"
#include "support/unit.h"

#define ETM(offset)  (*fake_register(FAKE_ETM + (offset)))
#define SINK(offset) (*fake_register(FAKE_SINK + (offset)))
#define TEST(name)   cmocka_unit_test_setup(name, fake_chip_reset)

static struct coresight *const cs = &chip.cs;
static _Alignas(64) uint8_t memory[8192];

/* Spelled in numbers, so that a mistake in the drivers' register names shows. */
static void strobing_programs_the_published_values(void **state)
{
	static const uint32_t expected[][2] = {
		{ 0x208, 0x20001 }, { 0x20c, 0x20002 }, { 0x140, 5000 },  { 0x150, 0x10001 },
		{ 0x144, 10000 },   { 0x154, 0x8102 },  { 0x160, 5000 },  { 0x164, 0 },
		{ 0x100, 0x81 },    { 0x104, 0 },       { 0x080, 0x203 },
	};
	static const uint32_t periods[] = { 2, 4, 8, 16, 64, 128, 512, 1024, 4096 };

	(void)state;
	ETM(0x104) = ETM(0x164) = 0xdead;
	assert_int_equal(coresight_select(cs, &coresight_autofdo, 0), 0);
	assert_int_equal(coresight_start(cs), 0);
	for (size_t n = 0; n < CORESIGHT_COUNT(expected); n++)
		assert_int_equal(ETM(expected[n][0]), expected[n][1]);
	for (unsigned int preset = 1; preset <= 9; preset++) {
		coresight_stop(cs);
		coresight_select(cs, &coresight_autofdo, preset);
		assert_int_equal(coresight_start(cs), 0);
		assert_int_equal(ETM(0x140), 5000);
		assert_int_equal(ETM(0x144), periods[preset - 1]);
	}
	assert_int_equal(coresight_select(cs, &coresight_autofdo, 10), CORESIGHT_ERR_ARGUMENT);
}

static void counters_carry_on_until_the_selection_changes(void **state)
{
	(void)state;
	coresight_select(cs, &coresight_autofdo, 1);
	coresight_start(cs);
	ETM(TRCCNTVR(0)) = 123;
	ETM(TRCCNTVR(1)) = 2;
	coresight_stop(cs);
	ETM(TRCCNTVR(0)) = ETM(TRCCNTVR(1)) = 0xdead;
	coresight_start(cs);
	assert_int_equal(ETM(TRCCNTVR(0)), 123);
	assert_int_equal(ETM(TRCCNTVR(1)), 2);

	coresight_set_parameter(cs, "window", 77);
	coresight_stop(cs);
	coresight_start(cs);
	assert_int_equal(ETM(TRCCNTVR(0)), 77);
	assert_int_equal(ETM(TRCCNTVR(1)), 0);
}

static void strobing_does_without_a_sequencer(void **state)
{
	(void)state;
	ETM(TRCIDR(5)) &= ~(7u << 25);
	ETM(TRCSEQEVR(0)) = 0xdead;
	coresight_select(cs, &coresight_autofdo, 1);
	assert_int_equal(coresight_start(cs), 0);
	assert_int_equal(ETM(TRCSEQEVR(0)), 0xdead);
}

static void bad_tables_are_refused(void **state)
{
	struct coresight_setting setting = { TRCCNTVR(0), CORESIGHT_FROM_PARAMETER, 0, 0 };
	const struct coresight_feature feature = { .protocols = CORESIGHT_ETM4,
						   .settings = &setting,
						   .setting_count = 1 };
	const struct coresight_feature *features[] = { &feature };
	const struct coresight_config config = { .features = features, .feature_count = 1 };

	(void)state;
	assert_int_equal(coresight_select(cs, &config, 0), CORESIGHT_ERR_ARGUMENT);
	setting = (struct coresight_setting){ TRCCNTVR(3), 0, 0, 0 };
	assert_int_equal(coresight_select(cs, &config, 0), 0);
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_OPTION);
}

static void the_sync_period_follows_the_buffer(void **state)
{
	static const uint32_t orders[][2] = {
		{ 512, 8 }, { 4096, 10 }, { 8192, 11 }, { 65536, 12 }
	};

	(void)state;
	for (size_t n = 0; n < CORESIGHT_COUNT(orders); n++) {
		SINK(BUF_SIZE) = orders[n][0] / 4;
		coresight_start(cs);
		assert_int_equal(ETM(TRCSYNCPR), orders[n][1]);
		coresight_stop(cs);
	}
}

static void a_failed_start_leaves_nothing_claimed_or_enabled(void **state)
{
	(void)state;
	*fake_register(FAKE_FUNNEL + CS_CLAIMCLR) = 1;
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_CLAIMED);
	assert_int_equal(cs->failure.address, FAKE_FUNNEL);
	assert_int_equal(ETM(CS_CLAIMCLR) | ETM(TRCPDCR) | ETM(CS_LAR), 0);
	assert_int_equal(SINK(CS_CLAIMCLR) | SINK(BUF_CTL) | SINK(CS_LAR), 0);
	assert_int_equal(*fake_register(FAKE_FUNNEL + CS_CLAIMCLR), 1);

	*fake_register(FAKE_FUNNEL + CS_CLAIMCLR) = 0;
	assert_int_equal(coresight_start(cs), 0);
}

static void a_software_claim_is_respected_after_the_first_start(void **state)
{
	(void)state;
	ETM(CS_CLAIMCLR) = CS_CLAIM_SOFTWARE;
	assert_int_equal(coresight_start(cs), 0);
	coresight_stop(cs);
	ETM(CS_CLAIMCLR) = CS_CLAIM_SOFTWARE;
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_OWNED);
}

static void only_a_denial_of_our_own_state_counts(void **state)
{
	(void)state;
	ETM(CS_AUTHSTATUS) = 0x8c;
	assert_int_equal(coresight_start(cs), 0);
	coresight_stop(cs);
	chip.path.secure = true;
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_DENIED);
}

static void a_path_that_names_the_wrong_unit_is_refused(void **state)
{
	(void)state;
	chip.path.sink.base = FAKE_FUNNEL;
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_WRONG_KIND);
}

static void a_chip_with_no_buffer_says_so(void **state)
{
	(void)state;
	chip.path.sink.driver = NULL;
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_NO_BUFFER);
	coresight_print_failure(cs);
	coresight_dump_legacy(cs);
	assert_string_equal(chip.console, "coresight: no on-chip buffer on this chip\n"
					  "No tracing hardware found\n");
}

static void assert_flushed(size_t size)
{
	assert_int_equal(chip.flushed_start, (uintptr_t)memory);
	assert_int_equal(chip.flushed_end, (uintptr_t)memory + size);
	chip.flushed_start = chip.flushed_end = 0;
}

static size_t outer_size;

static void flush_outer(void *ctx, uintptr_t start, size_t size)
{
	(void)ctx;
	assert_int_equal(start, (uintptr_t)memory);
	outer_size = size;
}

static void an_etr_buffer_gets_cache_maintenance(void **state)
{
	(void)state;
	fake_use_etr(memory, sizeof(memory));
	cs->flush_outer_cache = flush_outer;
	assert_int_equal(coresight_start(cs), 0);
	assert_flushed(sizeof(memory));
	SINK(BUF_RWP) += 160;
	assert_int_equal(coresight_stop(cs), 0);
	assert_flushed(192);
	assert_int_equal(outer_size, 160);

	coresight_start(cs);
	SINK(BUF_STS) |= BUF_STS_FULL;
	coresight_stop(cs);
	assert_flushed(sizeof(memory));
}

/* As the Zynq's on-chip RAM does, which is a likely place for a retained dump. */
static void memory_may_end_at_the_top_of_the_address_space(void **state)
{
	const uintptr_t start = UINTPTR_MAX - 99;

	(void)state;
	coresight_flush_cache(cs, (const void *)start, 100);
	assert_int_equal(chip.flushed_start, UINTPTR_MAX - 127);
	assert_int_equal(chip.flushed_end, 0);
}

static void a_misaligned_buffer_is_refused(void **state)
{
	(void)state;
	fake_use_etr(memory + 8, 4096);
	assert_int_equal(coresight_start(cs), CORESIGHT_ERR_BAD_BUFFER);
}

static void an_incomplete_formatter_frame_is_dropped(void **state)
{
	(void)state;
	fake_use_etb10();
	coresight_start(cs);
	SINK(BUF_RWP) = 10;
	SINK(BUF_STS) = BUF_STS_FULL;
	assert_int_equal(coresight_stop(cs), 0);
	assert_int_equal(SINK(BUF_RRP), 12);
	assert_int_equal(cs->capture.size, 4096 - 16);
}

static void a_line_with_a_bad_word_is_left_out(void **state)
{
	const uint32_t words[60] = { [15] = 0xffffffff };

	(void)state;
	coresight_start(cs);
	SINK(BUF_RWP) = sizeof(words);
	chip.port_words = words;
	assert_int_equal(coresight_dump(cs, CORESIGHT_CAUSE_REQUEST), CORESIGHT_ERR_BAD_READ);
	assert_non_null(strstr(chip.console, "~D0000{"));
	assert_null(strstr(chip.console, "~D0001{"));
	assert_non_null(strstr(chip.console, "~D0002{"));
}

static void retained_memory_is_checked_and_printed_once(void **state)
{
	uint32_t kept[1024];

	(void)state;
	memset(kept, 0x5a, sizeof(kept));
	assert_false(coresight_print_retained(cs, kept, sizeof(kept)));
	fake_use_etr(memory, sizeof(memory));
	coresight_start(cs);
	SINK(BUF_STS) |= BUF_STS_FULL;
	assert_int_equal(coresight_dump_retained(cs, CORESIGHT_CAUSE_FAULT, kept, 64),
			 CORESIGHT_ERR_ARGUMENT);
	assert_int_equal(coresight_dump_retained(cs, CORESIGHT_CAUSE_FAULT, kept, sizeof(kept)), 0);
	assert_int_equal(chip.flushed_start, (uintptr_t)kept & ~63ul);
	assert_false(coresight_print_retained(cs, kept, 512));
	assert_true(coresight_print_retained(cs, kept, sizeof(kept)));
	assert_non_null(strstr(strstr(chip.console, "~E0100"), " end}"));
	assert_false(coresight_print_retained(cs, kept, sizeof(kept)));
}

static void interrupt(struct coresight *session, const char *what, uintptr_t address)
{
	(void)what;
	(void)address;
	assert_int_equal(coresight_stop(session), CORESIGHT_ERR_BUSY);
	assert_int_equal(coresight_dump(session, CORESIGHT_CAUSE_FAULT), CORESIGHT_ERR_BUSY);
}

static void a_fault_inside_a_start_touches_nothing(void **state)
{
	(void)state;
	cs->announce = interrupt;
	assert_int_equal(coresight_start(cs), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(strobing_programs_the_published_values),
		TEST(counters_carry_on_until_the_selection_changes),
		TEST(strobing_does_without_a_sequencer),
		TEST(bad_tables_are_refused),
		TEST(the_sync_period_follows_the_buffer),
		TEST(a_failed_start_leaves_nothing_claimed_or_enabled),
		TEST(a_software_claim_is_respected_after_the_first_start),
		TEST(only_a_denial_of_our_own_state_counts),
		TEST(a_path_that_names_the_wrong_unit_is_refused),
		TEST(a_chip_with_no_buffer_says_so),
		TEST(an_etr_buffer_gets_cache_maintenance),
		TEST(memory_may_end_at_the_top_of_the_address_space),
		TEST(a_misaligned_buffer_is_refused),
		TEST(an_incomplete_formatter_frame_is_dropped),
		TEST(a_line_with_a_bad_word_is_left_out),
		TEST(retained_memory_is_checked_and_printed_once),
		TEST(a_fault_inside_a_start_touches_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
