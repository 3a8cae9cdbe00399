/* From the reset code to main(). */
#include <stdlib.h>

#include "drivers/intc.h"
#include "drivers/uart.h"
#include "libc/libc.h"
#include "platform/hooks.h"
#include "platform/internal.h"

extern const uint32_t __data_load_start[];
extern uint32_t __data_start[], __data_end[], __bss_start[], __bss_end[];
extern hook_start_fn *const __hooks_early_start[], *const __hooks_early_end[];
extern hook_start_fn *const __hooks_before_main_start[], *const __hooks_before_main_end[];

int main(int argc, char **argv);

/* The stores are volatile so that the compiler does not call an application's own memcpy(). */
static void copy_data(void)
{
	const uint32_t *from = __data_load_start;

	for (volatile uint32_t *to = __data_start; to < __data_end; to++)
		*to = *from++;
}

static void clear_bss(void)
{
	for (volatile uint32_t *word = __bss_start; word < __bss_end; word++)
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
	reg_run_script(this_board.setup);
	console_uart_init(&this_board.uart);
	run_hooks(__hooks_early_start, __hooks_early_end);
	clear_bss();
	intc_init(&this_board.intc);
	irq_unmask();
	run_hooks(__hooks_before_main_start, __hooks_before_main_end);
	libc_start();
	exit(main(0, no_arguments));
}
