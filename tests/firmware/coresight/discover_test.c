#include <stdio.h>
#include <string.h>

#include "coresight_driver.h"
#include "fake_chip.h"
#include "support/unit.h"

#define ROOT 0xe00ff000

static char listing[4096];

static void list(void *ctx, const struct coresight_component *component)
{
	size_t used = strlen(listing);

	(void)ctx;
	snprintf(listing + used, sizeof(listing) - used, "%u %lx %s; ", component->depth,
		 (unsigned long)component->address, component->kind);
}

static int discover(void)
{
	static const uintptr_t tables[] = { ROOT };

	listing[0] = '\0';
	chip.path.rom_tables = tables;
	chip.path.rom_table_count = 1;
	return coresight_discover(&chip.cs, list, NULL);
}

static uint32_t *add_class9_table(void)
{
	uint32_t *table = fake_add(ROOT, 9, 0, 0);

	table[CS_DEVARCH / 4] = CS_DEVARCH_ROM;
	return table;
}

static void offsets_are_signed_and_absent_entries_are_skipped(void **state)
{
	uint32_t *table = fake_add(ROOT, 1, 0, 0);

	(void)state;
	table[0] = 0xfff42003;
	table[1] = 0x00001002;
	table[2] = 0x00002003;
	table[3] = 0x00003003;
	table[4] = 0x00004003;
	table[6] = 0x00001003; /* after the end */
	fake_add(0xe0041000, 9, CS_TYPE_CORE_TRACE, 0x975)[CS_DEVARCH / 4] = CS_DEVARCH_ETM4;
	fake_add(ROOT + 0x1000, 9, CS_TYPE_FUNNEL, 0x908);
	fake_add(ROOT + 0x2000, 9, CS_TYPE_BUFFER, 0x907);
	fake_add(ROOT + 0x3000, 9, CS_TYPE_BUFFER, 0x961)[CS_DEVID / 4] = 1 << 6;
	assert_int_equal(discover(), 0);
	assert_string_equal(listing, "0 e00ff000 ROM table; 1 e0041000 ETMv4; 1 e0101000 ETB; "
				     "1 e0102000 ETR; 1 e0103000 nothing; ");
}

static void tables_that_list_each_other_are_walked_once(void **state)
{
	uint32_t *table = fake_add(ROOT, 1, 0, 0), *child = fake_add(ROOT + 0x1000, 1, 0, 0);

	(void)state;
	table[0] = 0x00000003;
	table[1] = 0x00001003;
	child[0] = 0xfffff003;
	assert_int_equal(discover(), 0);
	assert_string_equal(listing,
			    "0 e00ff000 ROM table; 1 e0100000 ROM table; 2 e00ff000 ROM table; ");
}

static void depth_is_limited(void **state)
{
	(void)state;
	for (uintptr_t n = 0; n < 20; n++)
		fake_add(ROOT + n * 0x1000, 1, 0, 0)[0] = 0x1003;
	assert_int_equal(discover(), 0);
	assert_non_null(strstr(listing, "8 e0107000"));
	assert_null(strstr(listing, "e0108000"));
}

static void class9_entries_may_have_64_bits(void **state)
{
	uint32_t *table = add_class9_table();

	(void)state;
	table[CS_DEVID / 4] = 1;
	table[0] = 0x80000003;
	table[2] = 0x00001003;
	table[3] = 1;
	fake_add(0x1600ff000, 9, CS_TYPE_FIFO, 0x9ea);
	fake_add(0x1e0100000, 9, CS_TYPE_REPLICATOR, 0x9ec);
	assert_int_equal(discover(), 0);
	assert_string_equal(listing,
			    "0 e00ff000 ROM table; 1 1600ff000 ETF; 1 1e0100000 replicator; ");
}

static void a_power_domain_that_is_off_is_not_touched(void **state)
{
	uint32_t *table = add_class9_table();

	(void)state;
	table[0] = 0x1007 | 1 << 4;
	table[1] = 0x2007 | 2 << 4;
	table[0xa04 / 4] = table[0xa08 / 4] = 1;
	table[0xa88 / 4] = 1;
	fake_add(ROOT + 0x2000, 9, CS_TYPE_CTI, 0x9ed);
	assert_int_equal(discover(), 0);
	assert_string_equal(listing, "0 e00ff000 ROM table; 1 e0101000 CTI; ");
}

static void a_missing_table_is_named(void **state)
{
	(void)state;
	assert_int_equal(discover(), CORESIGHT_ERR_ABSENT);
	coresight_print_failure(&chip.cs);
	assert_non_null(strstr(chip.console, "ROM table at 0xe00ff000: no unit at that address"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(offsets_are_signed_and_absent_entries_are_skipped,
				       fake_chip_reset),
		cmocka_unit_test_setup(tables_that_list_each_other_are_walked_once,
				       fake_chip_reset),
		cmocka_unit_test_setup(depth_is_limited, fake_chip_reset),
		cmocka_unit_test_setup(class9_entries_may_have_64_bits, fake_chip_reset),
		cmocka_unit_test_setup(a_power_domain_that_is_off_is_not_touched, fake_chip_reset),
		cmocka_unit_test_setup(a_missing_table_is_named, fake_chip_reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
