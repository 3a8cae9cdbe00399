/*
 * A whole firmware for QEMU's mps2-an386, with none of our platform. It samples from SysTick. A
 * thread on the process stack calls SVC, whose handler is preempted by PendSV, which at last
 * faults.
 */
#include "fwtrace_port.h"
#include "fwtrace_sample.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA         REGISTER(0x40004000)
#define UART_CTRL         REGISTER(0x40004008)
#define UART_BAUDDIV      REGISTER(0x40004010)
#define SYST_CSR          REGISTER(0xe000e010)
#define SYST_RVR          REGISTER(0xe000e014)
#define SYST_CVR          REGISTER(0xe000e018)
#define ICSR              REGISTER(0xe000ed04)
#define SHPR2             REGISTER(0xe000ed1c)
#define SHPR3             REGISTER(0xe000ed20)
#define CPACR             REGISTER(0xe000ed88)

#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

#define PROCESS_STACK_END 0x20020000
#define MAIN_STACK_END    0x20030000
#define STACK_SIZE        0x1000

#ifdef NULL_CALL
#define ROUNDS 1
#define FAULT  "movs r3, #0\n\tmov r9, r3\n\tmovs r3, #9\n\tblx r9"
#else
#define ROUNDS 2500
#define FAULT  "udf 0"
#endif

extern char etext[];

static const struct fwtrace_sample_memory memory = {
	.code = { 0, (uintptr_t)etext },
	.ram = { { PROCESS_STACK_END - STACK_SIZE, PROCESS_STACK_END },
		 { MAIN_STACK_END - STACK_SIZE, MAIN_STACK_END } },
};

static volatile unsigned int rounds, sum;

void fwtrace_port_write(const char *bytes, size_t size)
{
	while (size--)
		UART_DATA = (uint8_t)*bytes++;
}

void fwtrace_port_after_fault(void)
{
	fwtrace_port_write("firmware: exit status 0\n", 24);
}

/* Its frame has an odd number of words, so an exception has to realign the stack. */
APART static void spin(void)
{
	__asm__ volatile("" : : : "r4", "r5", "r6");
	for (int i = 0; i < 20; i++)
		__asm__ volatile("nop");
}

/* On Armv6-M, high registers make an epilogue of several instructions. */
APART static void work(void)
{
	volatile char array[24];

	array[0] = 1;
	__asm__ volatile("" : : : "r8", "r9");
#ifdef __ARM_FP
	__asm__ volatile("vmov s0, s1" : : : "s0"); /* so that exceptions push the FP registers */
#endif
	spin();
	sum += array[0];
}

APART static void on_pendsv(void)
{
	work();
	if (rounds == ROUNDS)
		__asm__ volatile(FAULT);
	sum++;
}

APART static void on_svc(void)
{
	work();
	ICSR = 1u << 28;
	__asm__ volatile("dsb\n\tisb" : : : "memory");
	sum++;
}

APART static void thread(unsigned int size)
{
	volatile char array[size]; /* it needs a frame pointer */

	array[0] = 1;
	work();
	__asm__ volatile("svc 0" : : : "memory");
	sum += array[0];
}

static void on_timer(const struct fwtrace_interrupted *at)
{
	SYST_RVR = fwtrace_sample(at);
	SYST_CVR = 0;
	ICSR = 1u << 25; /* the timer may have run out again meanwhile */
}

FWTRACE_SAMPLE_HANDLER(SysTick_Handler, on_timer)

APART int main(void)
{
	SYST_RVR = fwtrace_sample_start(25000000, &memory);
	SYST_CSR = 7;
	for (;; rounds++)
		thread(rounds % 16 + 1);
}

/* QEMU has cleared the RAM. */
void reset(void)
{
	UART_BAUDDIV = 16;
	UART_CTRL = 1;
	CPACR = 0xf << 20;
	SHPR2 = 0xc0u << 24;
	SHPR3 = 0x80u << 16;
	__asm__ volatile("msr psp, %0\n\tmsr control, %1\n\tisb\n\tbl main"
			 :
			 : "r"(PROCESS_STACK_END), "r"(2));
}

__attribute__((used, section(".vectors"))) static void (*const vectors[16])(void) = {
	[0] = (void (*)(void))MAIN_STACK_END,
	[1] = reset,
	[3] = HardFault_Handler,
	[11] = on_svc,
	[14] = on_pendsv,
	[15] = SysTick_Handler,
};
