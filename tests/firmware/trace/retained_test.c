/* A retained ring whose RAM is partly corrupt must neither hang nor crash the next boot. */
#include <stdlib.h>
#include <string.h>

#include "fwtrace_internal.h"
#include "support/unit.h"

#define CALLS 400
/* Far more than the ring can hold, even at one event a line. */
#define LINES_MAX FWTRACE_RING_SIZE

static unsigned int lines;
static uint32_t ticks;

void fwtrace_port_write(const char *bytes, size_t size)
{
	assert_in_range(size, 1, 80);
	assert_int_equal(bytes[size - 1], '\n');
	assert_in_range(++lines, 1, LINES_MAX);
}

uint32_t fwtrace_port_clock(void)
{
	return ticks += 7;
}

unsigned int fwtrace_port_interrupt(void)
{
	return 0;
}

uintptr_t fwtrace_port_mask_interrupts(void)
{
	return 0;
}

void fwtrace_port_restore_interrupts(uintptr_t state)
{
	(void)state;
}

/* Leaves a full ring and an open call, as a watchdog's reset would. */
static void run_first_boot(void)
{
	static char functions[CALLS];

	memset(fwtrace_cores, 0, sizeof(fwtrace_cores));
	assert_false(fwtrace_start(1000000));
	fwtrace_task_switch(functions, "a task");
	for (unsigned int n = 0; n < CALLS; n++) {
		__cyg_profile_func_enter(&functions[n], &functions[n / 2]);
		if (n != CALLS - 1)
			__cyg_profile_func_exit(&functions[n], &functions[n / 2]);
	}
}

/* Returns whether it took the ring over. */
static bool run_second_boot(void)
{
	bool adopted = fwtrace_start(1000000);

	lines = 0;
	fwtrace_flush();
	assert_true(lines > 0);
	return adopted;
}

/* With 64-bit pointers, the largest header and the largest event do not fit in one line. */
static void a_block_of_garbage_does_not_hold_up_the_flush(void **state)
{
	struct fwtrace_block *block;

	(void)state;
	run_first_boot();
	block = fwtrace_block_at(fwtrace_cores, fwtrace_cores->recorder.head - 1);
	memset(block->header, 0xfe, sizeof(block->header));
	memset(block->events, 0xff, sizeof(block->events));
	block->lines = 0x7fffffff;
	assert_true(run_second_boot());
}

static void any_stretch_may_have_faded(void **state)
{
	unsigned int seed = 1, adopted = 0, trials = 1000;
	uint8_t *bytes = (uint8_t *)fwtrace_cores;

	(void)state;
	for (unsigned int trial = 0; trial < trials; trial++) {
		size_t at = rand_r(&seed) % sizeof(fwtrace_cores);
		size_t end = at + 1 + rand_r(&seed) % 64;

		run_first_boot();
		for (; at < end && at < sizeof(fwtrace_cores); at++)
			bytes[at] ^= (uint8_t)rand_r(&seed);
		adopted += run_second_boot();
	}
	assert_in_range(adopted, trials / 2, trials - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_block_of_garbage_does_not_hold_up_the_flush),
		cmocka_unit_test(any_stretch_may_have_faded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
