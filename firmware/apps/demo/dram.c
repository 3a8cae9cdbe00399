#include "dram.h"

#include <stdio.h>

#include "crc.h"
#include "i2c.h"

#define LANES      4
#define DELAY_TAPS 16
#define TEST_WORDS 32
#define MIB_BITS   20

/* The simulated PHY: a lane reads correctly only while its delay is inside its eye. */
static const struct {
	uint8_t first, last;
} eyes[LANES] = { { 3, 9 }, { 5, 12 }, { 2, 10 }, { 6, 13 } };
static uint8_t delays[LANES];
static uint32_t cells[TEST_WORDS];

static void phy_set_delay(unsigned int lane, unsigned int tap)
{
	delays[lane] = (uint8_t)tap;
}

static void dram_write(unsigned int word, uint32_t value)
{
	cells[word] = value;
}

static uint32_t dram_read(unsigned int word)
{
	uint32_t value = cells[word];

	for (unsigned int lane = 0; lane < LANES; lane++)
		if (delays[lane] < eyes[lane].first || delays[lane] > eyes[lane].last)
			value ^= 0xffu << 8 * lane;
	return value;
}

static bool spd_read(uint8_t *spd)
{
	for (unsigned int i = 0; i < SPD_SIZE; i++)
		spd[i] = i2c_read_register(I2C_SPD, (uint8_t)i);
	return crc8(spd, SPD_CRC) == spd[SPD_CRC];
}

static bool lane_reads_back(unsigned int lane)
{
	const uint32_t pattern = 0xa55a3cc3;

	dram_write(0, pattern);
	return !((dram_read(0) ^ pattern) & 0xffu << 8 * lane);
}

static bool train_lane(unsigned int lane)
{
	unsigned int sum = 0, passes = 0;

	for (unsigned int tap = 0; tap < DELAY_TAPS; tap++) {
		phy_set_delay(lane, tap);
		if (lane_reads_back(lane)) {
			sum += tap;
			passes++;
		}
	}
	if (!passes)
		return false;
	phy_set_delay(lane, sum / passes);
	return true;
}

static bool memory_test(void)
{
	for (unsigned int word = 0; word < TEST_WORDS; word++)
		dram_write(word, 1u << word);
	for (unsigned int word = 0; word < TEST_WORDS; word++)
		if (dram_read(word) != 1u << word)
			return false;
	return true;
}

bool dram_init(void)
{
	uint8_t spd[SPD_SIZE];

	if (!spd_read(spd))
		return false;
	for (unsigned int lane = 0; lane < LANES; lane++)
		if (!train_lane(lane))
			return false;

	int address_bits = spd[SPD_ROW_BITS] + spd[SPD_COLUMN_BITS] + spd[SPD_BANK_BITS];

	printf("dram: %d MiB, read delays %d %d %d %d\n",
	       spd[SPD_LANES] << (address_bits - MIB_BITS), delays[0], delays[1], delays[2],
	       delays[3]);
	return memory_test();
}
