/*
 * A flat map of the low 512 GiB. With the MMU off all data is Device memory, where an unaligned
 * access faults, and GCC and the C library make such accesses even under -mstrict-align. So the
 * board's ROM, RAM and DMA regions are mapped as Normal memory, in blocks of 2 MiB, and the rest as
 * Device memory. The data cache stays off. This runs before .data and .bss are set up.
 */
#include "platform/cpu.h"
#include "platform/memory.h"

#define ENTRIES      512
#define LEVEL1_SHIFT 30
#define LEVEL2_SHIFT 21

#define ENTRY_KIND          3ul
#define ENTRY_BLOCK         1ul
#define ENTRY_TABLE         3ul
#define ENTRY_MEMORY(index) ((uint64_t)(index) << 2)
#define ENTRY_SHAREABLE     (3ul << 8)
#define ENTRY_ACCESSED      (1ul << 10)
#define ENTRY_NO_EXECUTE    (3ul << 53)

/* Memory types 0 to 2: Device-nGnRnE; Normal write-back, for the instruction cache; Normal
 * uncached. */
#define MAIR     0x44ff00ul
#define DEVICE   (ENTRY_BLOCK | ENTRY_ACCESSED | ENTRY_MEMORY(0) | ENTRY_NO_EXECUTE)
#define CACHED   (ENTRY_BLOCK | ENTRY_ACCESSED | ENTRY_MEMORY(1) | ENTRY_SHAREABLE)
#define UNCACHED (ENTRY_BLOCK | ENTRY_ACCESSED | ENTRY_MEMORY(2) | ENTRY_SHAREABLE)

#define TCR_39_BIT_ADDRESSES 25ul
#define TCR_NO_TTBR1         (1ul << 23 | 2ul << 30)
#define TCR_40_BIT_PHYSICAL  (2ul << 32)

#define SCTLR_M (1ul << 0)
#define SCTLR_A (1ul << 1)

/* From the linker script, which has room for a table for each gigabyte that a region touches. */
extern uint64_t __page_tables[];
extern const uint8_t __rom_start[], __rom_end[], __ram_start[], __ram_end[];

/* Called by start.S. */
void mmu_build_map(void);
void mmu_enable(void);

/* Volatile, so that each store is one aligned entry. */
static void fill_with_devices(volatile uint64_t *table, uint64_t base, unsigned int shift)
{
	for (uint64_t n = 0; n < ENTRIES; n++)
		table[n] = (base + (n << shift)) | DEVICE;
}

/* Takes new tables from `spare`, and returns the first that it left. */
static uint64_t *map(const uint8_t *start, const uint8_t *end, uint64_t attributes, uint64_t *spare)
{
	for (uint64_t at = (uintptr_t)start; at < (uintptr_t)end;
	     at = ((at >> LEVEL2_SHIFT) + 1) << LEVEL2_SHIFT) {
		uint64_t *gigabyte = &__page_tables[at >> LEVEL1_SHIFT];
		uint64_t block = at >> LEVEL2_SHIFT;

		if ((*gigabyte & ENTRY_KIND) != ENTRY_TABLE) {
			fill_with_devices(spare, at >> LEVEL1_SHIFT << LEVEL1_SHIFT, LEVEL2_SHIFT);
			*gigabyte = (uintptr_t)spare | ENTRY_TABLE;
			spare += ENTRIES;
		}
		((uint64_t *)(*gigabyte & ~ENTRY_KIND))[block % ENTRIES] =
			block << LEVEL2_SHIFT | attributes;
	}
	return spare;
}

void mmu_build_map(void)
{
	uint64_t *spare = __page_tables + ENTRIES;

	fill_with_devices(__page_tables, 0, LEVEL1_SHIFT);
	spare = map(__rom_start, __rom_end, CACHED, spare);
	spare = map(__ram_start, __ram_end, CACHED, spare);
	/* A TRBE writes with the attributes of this map, and the core does not look in the cache.
	 */
	map(dma_region_start, dma_region_end, UNCACHED, spare);
}

void mmu_enable(void)
{
	SYSREG_WRITE(mair_el1, MAIR);
	SYSREG_WRITE(tcr_el1, TCR_39_BIT_ADDRESSES | TCR_NO_TTBR1 | TCR_40_BIT_PHYSICAL);
	SYSREG_WRITE(ttbr0_el1, (uintptr_t)__page_tables);
	cpu_barrier();
	__asm__ volatile("tlbi vmalle1" : : : "memory");
	cpu_barrier();
	cpu_synchronize();
	SYSREG_WRITE(sctlr_el1, (SYSREG_READ(sctlr_el1) & ~SCTLR_A) | SCTLR_M);
	cpu_synchronize();
}
