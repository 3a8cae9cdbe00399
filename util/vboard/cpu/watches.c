/* Shows the DWT the data accesses that its comparators trace. */
#include "vboard/cpu/cpu.h"

static void on_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
		      void *ctx)
{
	struct cpu *cpu = ctx;
	struct dwt_access access = { .pc = (uint32_t)cpu->current.at.address,
				     .address = (uint32_t)address,
				     .value = (uint32_t)value,
				     .size = MIN(size, 4),
				     .is_write = type == UC_MEM_WRITE };

	(void)uc;
	dwt_access(&cpu->machine->coresight, &access);
}

/* A hook on memory slows every access down, so there is one only while it is needed. */
void cpu_update_watches(struct cpu *cpu)
{
	struct coresight *system = &cpu->machine->coresight;
	uint64_t first = UINT64_MAX, last = 0;

	system->watches_changed = false;
	for (unsigned int n = 0; n < DWT_COMPARATORS; n++) {
		struct dwt_range range = dwt_watched_range(system, n);

		if (range.size) {
			first = MIN(first, range.base);
			last = MAX(last, (uint64_t)range.base + range.size - 1);
		}
	}
	if (cpu->watch_hook)
		uc_hook_del(cpu->uc, cpu->watch_hook);
	cpu->watch_hook = 0;
	if (first > last)
		return;
	/* Code that has been translated does not call a new hook, so it is discarded. */
	if (uc_hook_add(cpu->uc, &cpu->watch_hook, UC_HOOK_MEM_READ_AFTER | UC_HOOK_MEM_WRITE,
			on_access, cpu, first, last) ||
	    uc_ctl(cpu->uc, UC_CTL_TB_FLUSH | (unsigned int)UC_CTL_IO_WRITE << 30))
		cpu_fail(cpu, "Unicorn cannot watch memory");
}
