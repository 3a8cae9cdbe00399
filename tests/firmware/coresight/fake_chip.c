#include "fake_chip.h"

#include <string.h>

#include "coresight_buffer.h"
#include "coresight_etm4.h"
#include "support/unit.h"

#define TMC_STS_READY (1u << 2)

struct fake_chip chip;

static struct {
	uintptr_t base;
	uint32_t words[1024];
} pages[64];
static size_t page_count;

uint32_t *fake_register(uintptr_t address)
{
	for (size_t n = 0; n < page_count; n++)
		if (address - pages[n].base < 0x1000)
			return &pages[n].words[address % 0x1000 / 4];
	return NULL;
}

uint32_t *fake_add(uintptr_t base, unsigned int class, unsigned int devtype, unsigned int part)
{
	uint32_t *words = pages[page_count].words;

	assert_true(page_count < CORESIGHT_COUNT(pages));
	memset(words, 0, sizeof(pages[0].words));
	pages[page_count++].base = base;
	for (unsigned int n = 0; n < 4; n++) {
		words[CS_CIDR0 / 4 + n] = (CS_CIDR_PREAMBLE | class << 12) >> 8 * n & 0xff;
		words[CS_PIDR0 / 4 + n] = (0xbb000 | part) >> 8 * n & 0xff;
	}
	words[CS_DEVTYPE / 4] = devtype;
	words[CS_CLAIMSET / 4] = 0xf;
	return words;
}

uint32_t coresight_mmio_read32(uintptr_t address)
{
	if (address == FAKE_SINK + BUF_RRD && chip.port_words)
		return *chip.port_words++;
	return fake_register(address) ? *fake_register(address) : 0;
}

void coresight_mmio_write32(uintptr_t address, uint32_t value)
{
	uint32_t *word = fake_register(address);

	if (!word || address == FAKE_SINK + BUF_STS)
		return;
	if (address % 0x1000 == CS_CLAIMSET)
		word[1] |= value;
	else if (address % 0x1000 == CS_CLAIMCLR)
		*word &= ~value;
	else
		*word = address == FAKE_SINK + BUF_FFCR ? value & ~BUF_FFCR_FLUSH : value;
	if (address == FAKE_ETM + TRCPRGCTLR)
		*fake_register(FAKE_ETM + TRCSTATR) = value ? 0 : TRCSTATR_IDLE | TRCSTATR_PMSTABLE;
	if (address == FAKE_SINK + BUF_CTL)
		*fake_register(FAKE_SINK + BUF_FFSR) = value ? 0 : BUF_FFSR_STOPPED;
}

void coresight_flush_line(uintptr_t address)
{
	if (address != chip.flushed_end)
		chip.flushed_start = address;
	chip.flushed_end = address + coresight_cache_line();
}

static void write_console(void *ctx, const char *bytes, size_t size)
{
	(void)ctx;
	assert_true(chip.console_size + size < sizeof(chip.console));
	memcpy(chip.console + chip.console_size, bytes, size);
	chip.console_size += size;
	chip.console[chip.console_size] = '\0';
}

int fake_chip_reset(void **state)
{
	static const uint32_t ids[] = { 0x28000ea1, 0x4100f403, 0x488,
					0x0d7b0004, 0x11170004, 0x28c7081e };
	static const struct coresight_unit links[] = { { &coresight_funnel, FAKE_FUNNEL, 2 } };
	uint32_t *etm, *sink;

	(void)state;
	page_count = 0;
	etm = fake_add(FAKE_ETM, 9, CS_TYPE_CORE_TRACE, 0x95d);
	memcpy(&etm[TRCIDR(0) / 4], ids, sizeof(ids));
	etm[CS_DEVARCH / 4] = CS_DEVARCH_ETM4;
	etm[TRCPDSR / 4] = TRCPDSR_POWER;
	fake_add(FAKE_FUNNEL, 9, CS_TYPE_FUNNEL, 0x908);
	sink = fake_add(FAKE_SINK, 9, CS_TYPE_FIFO, 0x961);
	sink[BUF_SIZE / 4] = 1024;
	sink[BUF_STS / 4] = TMC_STS_READY;
	sink[CS_DEVID / 4] = 2 << 6;

	memset(&chip, 0, sizeof(chip));
	chip.path = (struct coresight_path){ .source = { &coresight_etm4, FAKE_ETM, 0 },
					     CORESIGHT_LINKS(links),
					     .sink = { &coresight_etf, FAKE_SINK, 0 } };
	chip.cs.path = &chip.path;
	chip.cs.write = write_console;
	return 0;
}

void fake_use_etr(uint8_t *buffer, size_t size)
{
	*fake_register(FAKE_SINK + CS_DEVTYPE) = CS_TYPE_BUFFER;
	*fake_register(FAKE_SINK + CS_DEVID) = 1 << 6;
	chip.path.sink.driver = &coresight_etr;
	chip.path.buffer = buffer;
	chip.path.buffer_size = size;
}

void fake_use_etb10(void)
{
	*fake_register(FAKE_SINK + CS_DEVTYPE) = CS_TYPE_BUFFER;
	chip.path.sink.driver = &coresight_etb10;
}
