/* Counters, selectors and sequencers, cycle by cycle. */
#include "support/unit.h"
#include "vboard/coresight/etm3_resources.h"
#include "vboard/coresight/etm4_resources.h"

#define CYCLES_MAX 64

static struct core_state core = { .level = 1 };
static uint32_t regs[ETM4_REGISTERS];
static struct etm4_resources resources;

static int reset(void **state)
{
	(void)state;
	memset(regs, 0, sizeof(regs));
	regs[TRCIDR(4)] = 0x11170004;
	regs[TRCIDR(5)] = 0x28c7081e;
	return 0;
}

static void strobe(uint32_t window, uint32_t period, uint32_t first_count)
{
	regs[TRCRSCTLR(2)] = 0x20001;
	regs[TRCRSCTLR(3)] = 0x20002;
	regs[TRCCNTRLDVR(0)] = window;
	regs[TRCCNTCTLR(0)] = 0x10001;
	regs[TRCCNTVR(0)] = first_count;
	regs[TRCCNTRLDVR(1)] = period;
	regs[TRCCNTCTLR(1)] = 0x8102;
	regs[TRCCNTVR(1)] = 0;
	regs[TRCSEQEVR(0)] = 0x81;
	regs[TRCVICTLR] = 0x203;
}

/* Runs one instruction per cycle from address 0. ViewInst must be true at each '#' only. */
static void expect_view(const char *expected)
{
	char seen[CYCLES_MAX] = "";

	etm4_resources_start(&resources, regs, &core);
	for (size_t n = 0; expected[n]; n++)
		seen[n] = etm4_resources_run(&resources, 4 * n, 1) ? '#' : '.';
	etm4_resources_update_counters(&resources);
	assert_string_equal(seen, expected);
}

static void strobing_with_a_zero_counter_opens_late(void **state)
{
	(void)state;
	strobe(3, 2, 0);
	/* Cycles 0, 9 to 12, 21 to 24 and 33 to 36. */
	expect_view("#........####........####........####....");
	assert_int_equal(regs[TRCSEQSTR], 1);
}

static void strobing_with_a_preloaded_counter_opens_at_once(void **state)
{
	(void)state;
	strobe(3, 2, 3);
	/* Cycles 0 to 3, 12 to 15 and 24 to 27. */
	expect_view("####........####........####....");
}

static void strobing_keeps_its_phase_over_a_stop(void **state)
{
	(void)state;
	strobe(3, 2, 3);
	expect_view("####......");
	expect_view("..####........##");
	expect_view("##..");
}

static void a_period_of_zero_is_always_on(void **state)
{
	(void)state;
	strobe(3, 0, 3);
	expect_view("############");
}

static void each_preset_has_its_duty_cycle(void **state)
{
	static const uint32_t periods[] = { 2, 4, 8, 16, 64, 128, 512, 1024, 4096 };

	(void)state;
	for (size_t n = 0; n < ARRAY_SIZE(periods); n++) {
		uint64_t on = 0;

		strobe(5000, periods[n], 5000);
		etm4_resources_start(&resources, regs, &core);
		for (uint64_t cycle = 0; cycle < (periods[n] + 1) * 5001; cycle++)
			on += etm4_resources_run(&resources, 0, 1);
		assert_int_equal(on, 5001);
		assert_true(etm4_resources_run(&resources, 0, 1));
	}
}

static void counters_chain(void **state)
{
	(void)state;
	strobe(1, 2, 1);
	regs[TRCCNTCTLR(1)] = CNTCTLR_CHAIN | CNTCTLR_SELF;
	expect_view("##....##....##");
}

static void selectors_and_pairs_invert(void **state)
{
	(void)state;
	strobe(3, 2, 3);
	regs[TRCRSCTLR(4)] = 0x20001 | RSCTLR_INV | RSCTLR_PAIRINV;
	regs[TRCRSCTLR(5)] = 0x20002 | RSCTLR_INV;
	regs[TRCVICTLR] = 0x282; /* either counter is zero */
	expect_view("####...#...#####");
}

static void comparators_drive_the_sequencer(void **state)
{
	(void)state;
	regs[TRCACVR(0)] = 4 * 2;
	regs[TRCACVR(1)] = 4 * 6;
	regs[TRCRSCTLR(2)] = 0x40001;
	regs[TRCRSCTLR(3)] = 0x40002;
	regs[TRCRSCTLR(4)] = 0x20020; /* state 1 */
	regs[TRCSEQEVR(0)] = 0x0302;
	regs[TRCVICTLR] = 0x204;
	expect_view("...####...");
}

static void a_single_shot_fires_once(void **state)
{
	(void)state;
	regs[TRCACVR(0)] = 4 * 2;
	regs[TRCACVR(1)] = 4 * 4;
	regs[TRCSSCCR(0)] = BIT(16);
	regs[TRCRSCTLR(2)] = 0x30001;
	regs[TRCVICTLR] = 0x202;
	expect_view("..#....");
	regs[TRCSSCCR(0)] |= SSCCR_RST;
	expect_view("..###..");
}

static void ranges_include_their_end_and_levels_exclude(void **state)
{
	(void)state;
	regs[TRCACVR(0)] = 4 * 1;
	regs[TRCACVR(1)] = 4 * 6;
	regs[TRCACVR(2)] = regs[TRCACVR(3)] = 4 * 3;
	regs[TRCVIIECTLR] = 0x20001;
	regs[TRCVICTLR] = 0x201;
	expect_view(".##.###.");
	regs[TRCACATR(2)] = BIT(13); /* not at Non-secure EL1 */
	expect_view(".######.");
	regs[TRCVICTLR] |= BIT(21);
	expect_view("........");
}

static void an_etm3_strobes_with_two_counters(void **state)
{
	struct etm3_resources etm = { .core = &core };
	char seen[CYCLES_MAX] = "";

	(void)state;
	etm.regs[ETMCCR] = 0x8d294024;
	for (unsigned int n = 0; n < 2; n++) {
		etm.regs[ETMCNTRLDVR(n)] = etm.regs[ETMCNTVR(n)] = n ? 5 : 7;
		etm.regs[ETMCNTENR(n)] = 0x2006f;
		etm.regs[ETMCNTRLDEVR(n)] = 2 << 14 | 0x41 << 7 | 0x40;
	}
	etm.regs[ETMTEEVR] = 0x41;
	for (unsigned int n = 0; n < 18; n++)
		seen[n] = etm3_resources_run(&etm, 4 * n, 1).enabled ? '#' : '.';
	assert_string_equal(seen, ".....###.....###..");
}

static void a_ptm_keeps_blocks_that_overlap(void **state)
{
	struct etm3_resources etm = { .core = &core };

	(void)state;
	etm.regs[ETMCCR] = 0x8d294004;
	etm.regs[ETMACVR(0)] = 0x100;
	etm.regs[ETMACVR(1)] = 0x200;
	etm.regs[ETMTECR1] = 1;
	assert_true(etm3_resources_keep(&etm, 0xf0, 0x100));
	assert_true(etm3_resources_keep(&etm, 0x1fc, 0x210));
	assert_false(etm3_resources_keep(&etm, 0x200, 0x210));
	etm.regs[ETMTECR1] |= TECR1_EXCLUDE;
	assert_true(etm3_resources_keep(&etm, 0xf0, 0x100));
	assert_true(etm3_resources_keep(&etm, 0x1fc, 0x200));
	assert_false(etm3_resources_keep(&etm, 0x100, 0x1fc));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(strobing_with_a_zero_counter_opens_late, reset),
		cmocka_unit_test_setup(strobing_with_a_preloaded_counter_opens_at_once, reset),
		cmocka_unit_test_setup(strobing_keeps_its_phase_over_a_stop, reset),
		cmocka_unit_test_setup(a_period_of_zero_is_always_on, reset),
		cmocka_unit_test_setup(each_preset_has_its_duty_cycle, reset),
		cmocka_unit_test_setup(counters_chain, reset),
		cmocka_unit_test_setup(selectors_and_pairs_invert, reset),
		cmocka_unit_test_setup(comparators_drive_the_sequencer, reset),
		cmocka_unit_test_setup(a_single_shot_fires_once, reset),
		cmocka_unit_test_setup(ranges_include_their_end_and_levels_exclude, reset),
		cmocka_unit_test(an_etm3_strobes_with_two_counters),
		cmocka_unit_test(a_ptm_keeps_blocks_that_overlap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
