/* Start-up, the console and the tracer's port. */
#include "board.h"

#include <stdlib.h>
#include <string.h>

#include "fwtrace.h"
#include "fwtrace_port.h"
#include "fwtrace_sample.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA         REGISTER(0x40004000)
#define UART_CTRL         REGISTER(0x40004008)
#define UART_BAUDDIV      REGISTER(0x40004010)
#define WATCHDOG_LOAD     REGISTER(0x40008000)
#define WATCHDOG_CONTROL  REGISTER(0x40008008)
#define TIMER_CTRL        REGISTER(0x40000000)
#define TIMER_VALUE       REGISTER(0x40000004)
#define TIMER_RELOAD      REGISTER(0x40000008)
#define TIMER_INTCLEAR    REGISTER(0x4000000c)
#define TIMER_IRQ         8
#define NVIC_ISER         REGISTER(0xe000e100)
#define BAUD              115200

extern char bss_start[], bss_end[], stack_end[], text_end[];
int main(void);
void vPortSVCHandler(void);
void xPortPendSVHandler(void);
void xPortSysTickHandler(void);

uint32_t board_now(void)
{
	return REGISTER(FWTRACE_CLOCK_ADDRESS);
}

/* QEMU's UART takes no time, so this waits as long as a real one would. */
void fwtrace_port_write(const char *bytes, size_t size)
{
	while (size--) {
		uint32_t start = board_now();

		UART_DATA = (uint8_t)*bytes++;
		while (board_now() - start < 10 * (BOARD_HZ / BAUD))
			for (volatile int i = 0; i < 10; i++) /* QEMU is slow to read a register */
				;
	}
}

void board_print(const char *text)
{
	fwtrace_port_write(text, strlen(text));
}

void board_print_figure(const char *what, const char *name, uint32_t value)
{
	char digits[12];

	board_print(what);
	board_print(name);
	board_print(": ");
	board_print(utoa(value, digits, 10));
	board_print("\n");
}

void board_feed_watchdog(uint32_t ms)
{
	WATCHDOG_LOAD = ms * (BOARD_HZ / 1000);
	WATCHDOG_CONTROL = 1;
}

void board_exit(void)
{
	board_print("firmware: exit status 0\n");
	for (;;)
		__asm__ volatile("cpsid i\n\twfi");
}

void fwtrace_port_after_fault(void)
{
	board_exit();
}

#if FWTRACE_SAMPLE
static void on_timer(const struct fwtrace_interrupted *at)
{
	TIMER_INTCLEAR = 1;
	TIMER_VALUE = fwtrace_sample(at);
}

FWTRACE_SAMPLE_HANDLER(timer_handler, on_timer)

/* The timer keeps the highest priority, so it also sees the kernel's critical sections. */
static void start_sampling(void)
{
	static const struct fwtrace_sample_memory memory = {
		.code = { 0, (uintptr_t)text_end },
		.ram = { { 0x20000000, (uintptr_t)stack_end } },
	};

	TIMER_RELOAD = UINT32_MAX;
	TIMER_VALUE = fwtrace_sample_start(BOARD_HZ, &memory);
	TIMER_CTRL = 9; /* run, and interrupt */
	NVIC_ISER = 1u << TIMER_IRQ;
}
#endif

/* QEMU loads .data in its place, so there is nothing to copy. */
static void reset(void)
{
	memset(bss_start, 0, (size_t)(bss_end - bss_start));
	UART_BAUDDIV = BOARD_HZ / BAUD;
	UART_CTRL = 1;
#if FWTRACE_SAMPLE
	start_sampling();
#endif
	main();
}

__attribute__((used, section(".vectors"))) static void (*const vectors[])(void) = {
	[0] = (void (*)(void))stack_end,  [1] = reset,
	[2] = fwtrace_watchdog_handler,   [3] = HardFault_Handler,
	[11] = vPortSVCHandler,           [14] = xPortPendSVHandler,
	[15] = xPortSysTickHandler,
#if FWTRACE_SAMPLE
	[16 + TIMER_IRQ] = timer_handler,
#endif
};
