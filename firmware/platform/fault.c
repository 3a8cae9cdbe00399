#include "platform/console.h"
#include "platform/hooks.h"
#include "platform/internal.h"
#include "platform/power.h"

extern hook_fault_fn *const __hooks_fault_start[], *const __hooks_fault_end[];

static void print_register(const char *label, uintptr_t value)
{
	console_print(label);
	console_print_hex(value);
}

static void print_fault(const struct fault *fault)
{
	console_finish_line();
	console_print("firmware: fault: ");
	console_print(fault->cause);
	print_register(" at pc=", fault->pc);
	print_register(" lr=", fault->lr);
	print_register(" sp=", fault->sp);
	print_register(" psr=", fault->psr);
	print_register(" status=", fault->status);
	print_register(" address=", fault->address);
	console_put('\n');
}

void platform_fault(const struct fault *fault)
{
	/* In .data, because an early hook may fault before .bss is cleared. */
	static bool first_fault = true;

	if (first_fault) {
		first_fault = false;
		for (hook_fault_fn *const *hook = __hooks_fault_start; hook < __hooks_fault_end;
		     hook++)
			(*hook)(fault);
	}
	print_fault(fault);
	platform_stop(EXIT_STATUS_FAULT);
}
