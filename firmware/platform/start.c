/* From the reset code to main(). */
#include <stdlib.h>

#include "drivers/intc.h"
#include "drivers/uart.h"
#include "libc/libc.h"
#include "platform/hooks.h"
#include "platform/internal.h"

extern const uint32_t data_load_start[];
extern uint32_t data_start[], data_end[], bss_start[], bss_end[];
extern hook_start_fn *const hooks_early_start[], *const hooks_early_end[];
extern hook_start_fn *const hooks_before_main_start[], *const hooks_before_main_end[];

int main(int argc, char **argv);

/* The stores are volatile so that the compiler does not call an application's own memcpy(). */
static void copy_data(void)
{
	const uint32_t *from = data_load_start;

	for (volatile uint32_t *to = data_start; to < data_end; to++)
		*to = *from++;
}

static void clear_bss(void)
{
	for (volatile uint32_t *word = bss_start; word < bss_end; word++)
		*word = 0;
}

static void run_hooks(hook_start_fn *const *first, hook_start_fn *const *end)
{
	for (hook_start_fn *const *hook = first; hook < end; hook++)
		(*hook)();
}

void platform_start(void)
{
	static char *no_arguments[] = { NULL };

	copy_data();
	reg_run_script(board.setup);
	uart_init(&board.uart);
	run_hooks(hooks_early_start, hooks_early_end);
	clear_bss();
	intc_init(&board.intc);
	irq_unmask();
	run_hooks(hooks_before_main_start, hooks_before_main_end);
	libc_start();
	exit(main(0, no_arguments));
}
