#include "vboard/debug/dap.h"

#include "vboard/machine.h"

#define DP_IDR           0x0
#define DP_CTRL          0x4
#define CTRL_STICKYERR   BIT(5)
#define CTRL_POWER_UP    (BIT(28) | BIT(30)) /* each is acknowledged in the bit above */
#define DP_SELECT        0x8
#define DP_VERSION_1_IDR 0x2ba01477

#define AP_CSW         0x00
#define CSW_SIZE       0x7u
#define CSW_INCREMENT  BIT(4)
#define CSW_PACKED     BIT(5)
#define CSW_DEVICE_ON  BIT(6)
#define AP_TAR         0x04
#define AP_DRW         0x0c
#define AP_BD0         0x10
#define AP_BASE        0xf8
#define AP_IDR         0xfc
#define AHB_AP_IDR     0x24770011
#define CORE_ROM_TABLE 0xe00ff003

#define DWT            0xe0001000
#define DWT_PCSR       0xe000101c
#define LSR_LOCKED     BIT(1)
#define FPB            0xe0002000
#define DFSR           0xe000ed30
#define DFSR_HALTED    BIT(0)
#define DHCSR          0xe000edf0
#define DHCSR_KEY      0xa05f
#define DHCSR_HALT     (BIT(0) | BIT(1)) /* C_DEBUGEN and C_HALT */
#define DHCSR_S_REGRDY BIT(16)
#define DHCSR_S_HALT   BIT(17)
#define DCRDR          0xe000edf8

bool dap_core_is_halted(const struct dap *dap)
{
	return (dap->dhcsr & DHCSR_HALT) == DHCSR_HALT;
}

static void write_dhcsr(struct dap *dap, uint32_t value)
{
	bool was_halted = dap_core_is_halted(dap);

	if (value >> 16 == DHCSR_KEY)
		dap->dhcsr = field(value, 15, 0);
	if (!was_halted && dap_core_is_halted(dap) && !dap->halts++)
		diag_note(
			dap->machine->diag,
			"the debugger halts the core, whose registers are not modelled and read 0");
}

/* A debugger polls these all the time, and they have no effect on the firmware. */
static bool is_debug_register(uint32_t address)
{
	return address - FPB < COMPONENT_SIZE || address == DFSR ||
	       (address >= DHCSR && address <= DCRDR);
}

static uint32_t access_debug_register(struct dap *dap, bool is_read, uint32_t address,
				      uint32_t value)
{
	bool is_halted = dap_core_is_halted(dap);

	if (address == DHCSR && !is_read)
		write_dhcsr(dap, value);
	if (address == DHCSR)
		return dap->dhcsr | DHCSR_S_REGRDY | (is_halted ? DHCSR_S_HALT : 0);
	return address == DFSR && is_halted ? DFSR_HALTED : 0;
}

static bool is_on_bus(const struct board *board, uint32_t address)
{
	for (unsigned int n = 0; n < MMIO_REGIONS_MAX; n++)
		if (address - board->mmio_regions[n].base < board->mmio_regions[n].size)
			return true;
	return false;
}

static bool is_flash(const struct board *board, uint32_t address)
{
	for (unsigned int n = 0; n < MEMORY_REGIONS_MAX; n++)
		if (address - board->memory[n].base < board->memory[n].size)
			return board->memory[n].flash;
	return false;
}

/* The DWT's software lock does not hold for a debugger, which clears its comparators at the start.
 */
static void write_bus(struct machine *machine, uint32_t address, unsigned int size, uint32_t value)
{
	bool bypasses_lock =
		address - DWT < CS_LAR && bus_read(machine, DWT + CS_LSR, 4) & LSR_LOCKED;

	if (bypasses_lock)
		bus_write(machine, DWT + CS_LAR, 4, CS_KEY);
	bus_write(machine, address, size, value);
	if (bypasses_lock)
		bus_write(machine, DWT + CS_LAR, 4, 0);
}

/* `value` and the result are in the low bytes. A bus error sets STICKYERR. */
static uint32_t access_board(struct dap *dap, bool is_read, uint32_t address, unsigned int size,
			     uint32_t value)
{
	struct machine *machine = dap->machine;
	uint8_t *bytes = memory_at(&machine->memory, address, size);

	dap->accesses++;
	if (bytes && is_read)
		return (uint32_t)read_uint(bytes, size, false);
	if (bytes && !is_flash(machine->board, address))
		for (unsigned int n = 0; n < size; n++)
			bytes[n] = (uint8_t)(value >> 8 * n);
	else if (!is_on_bus(machine->board, address))
		dap->control |= CTRL_STICKYERR;
	else if (!is_read)
		write_bus(machine, address, size, value);
	else if (address == DWT_PCSR && dap_core_is_halted(dap))
		return UINT32_MAX;
	else
		return bus_read(machine, address, size);
	return 0;
}

/* On the AP's side, data is in the byte lanes that its address selects. */
static uint32_t access_memory(struct dap *dap, bool is_read, uint32_t address, uint32_t value)
{
	unsigned int size = 1u << (dap->csw & CSW_SIZE), shift;

	address &= ~(size - 1);
	shift = 8 * (address % 4);
	if (is_debug_register(address))
		return access_debug_register(dap, is_read, address, value);
	return access_board(dap, is_read, address, size, value >> shift) << shift;
}

static uint32_t access_ap(struct dap *dap, bool is_read, uint32_t offset, uint32_t value)
{
	uint32_t address = dap->tar;

	switch (offset) {
	case AP_CSW:
		/* A debugger finds out that packed and wide transfers are absent by trying them. */
		if (!is_read)
			dap->csw = (value & ~(CSW_PACKED | CSW_SIZE)) | MIN(value & CSW_SIZE, 2);
		return dap->csw | CSW_DEVICE_ON;
	case AP_TAR:
		return is_read ? dap->tar : (dap->tar = value);
	case AP_DRW:
		if (dap->csw & CSW_INCREMENT)
			dap->tar += 1u << (dap->csw & CSW_SIZE);
		return access_memory(dap, is_read, address, value);
	case AP_BD0 ... AP_BD0 + 12:
		return access_memory(dap, is_read, (address & ~0xfu) | (offset - AP_BD0), value);
	case AP_BASE:
		return CORE_ROM_TABLE;
	case AP_IDR:
		return AHB_AP_IDR;
	default:
		return 0;
	}
}

static uint32_t access_dp(struct dap *dap, bool is_read, uint32_t offset, uint32_t value)
{
	switch (offset) {
	case DP_IDR:
		return DP_VERSION_1_IDR;
	case DP_CTRL:
		if (!is_read)
			dap->control =
				(value & CTRL_POWER_UP) | (dap->control & ~value & CTRL_STICKYERR);
		return dap->control | (dap->control & CTRL_POWER_UP) << 1;
	case DP_SELECT:
		return is_read ? dap->select : (dap->select = value);
	default:
		return 0;
	}
}

uint32_t dap_access(struct dap *dap, bool to_ap, bool is_read, uint32_t offset, uint32_t value)
{
	if (!to_ap)
		return access_dp(dap, is_read, offset, value);
	/* After an error, the DP discards AP transactions until the debugger has cleared it. */
	if (field(dap->select, 31, 24) || dap->control & CTRL_STICKYERR)
		return 0;
	return access_ap(dap, is_read, (dap->select & 0xf0) | offset, value);
}
