/* The chips that the virtual board does not model, on registers that only store what is written. */
#include "coresight_buffer.h"
#include "coresight_chips.h"
#include "fake_chip.h"
#include "support/unit.h"

/* The expected values are those that Nordic's own driver writes, but for the funnels' hold time. */
static void the_nrf9160_is_routed_to_its_etb(void **state)
{
	static const struct coresight_path nrf9160 = CORESIGHT_PATH_NRF9160;
	uint32_t *system = fake_add(0xe000e000, 0, 0, 0), *tad = fake_add(0xe0080000, 0, 0, 0);
	uint32_t *timestamps = fake_add(0xe0053000, 0, 0, 0);
	uint32_t *first = fake_add(0xe005a000, 9, CS_TYPE_FUNNEL, 0x908);
	uint32_t *second = fake_add(0xe005b000, 9, CS_TYPE_FUNNEL, 0x908);
	uint32_t *replicator = fake_add(0xe0058000, 9, CS_TYPE_REPLICATOR, 0x909);
	uint32_t *etb = fake_add(0xe0051000, 9, CS_TYPE_BUFFER, 0x907);

	(void)state;
	etb[BUF_SIZE / 4] = 512;
	assert_int_equal(nrf9160.source.base, 0xe0041000);
	chip.path = nrf9160;
	chip.path.source.base = FAKE_ETM; /* the one unit that answers as an ETM does */
	chip.cs.options.flags = CORESIGHT_TIMESTAMPS;

	assert_int_equal(coresight_start(&chip.cs), 0);
	assert_int_equal(system[0xdfc / 4], 1u << 24);
	assert_int_equal(tad[0], 1);
	assert_int_equal(timestamps[0], 1);
	assert_int_equal(first[0] & 0xff, 0x03);
	assert_int_equal(second[0] & 0xff, 0x08);
	assert_int_equal(replicator[0], 0xff);
	assert_int_equal(replicator[1] & 0x02, 0); /* IDs 0x10 to 0x1f pass */
	assert_int_equal(etb[BUF_FFCR / 4], 3);
	assert_int_equal(etb[BUF_CTL / 4], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(the_nrf9160_is_routed_to_its_etb, fake_chip_reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
