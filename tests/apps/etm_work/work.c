#include "work.h"

#include <stdlib.h>

#include "platform/irq.h"

#define CALLED __attribute__((noinline))
#ifdef CONFIG_ARCH_ARMV7A
#define IN_ARM   __attribute__((noinline, target("arm")))
#define IN_THUMB __attribute__((noinline, target("thumb")))
#else
#define IN_ARM   CALLED
#define IN_THUMB CALLED
#endif

static volatile uint32_t ticks, calls;

void on_tick(void)
{
	ticks++;
}

void SVC_Handler(void)
{
	calls++;
}

/* Short conditionals, which become IT blocks in Thumb and conditional instructions in ARM. */
IN_THUMB static uint32_t collatz(uint32_t value)
{
	for (int steps = 0; steps < 6 && value > 1; steps++)
		value = value & 1 ? 3 * value + 1 : value / 2;
	return value;
}

IN_ARM static uint32_t crc(uint32_t value)
{
	for (int bit = 0; bit < 5; bit++)
		value = value & 1 ? value >> 1 ^ 0xedb88320 : value >> 1;
	return value;
}

IN_THUMB static uint32_t dispatch(uint32_t value)
{
	switch (value >> 3 & 7) {
	case 0:
		return crc(value) + 1;
	case 1:
		return value * 7;
	case 2:
		return collatz(value);
	case 3:
		return ~value;
	case 4:
		return crc(value + 3);
	case 5:
		return value >> 2;
	default:
		return value + calls;
	}
}

IN_ARM static uint32_t descend(uint32_t value, unsigned int depth)
{
	return depth ? descend(dispatch(value), depth - 1) ^ crc(value) : value;
}

static int compare(const void *a, const void *b)
{
	return *(const uint8_t *)a - *(const uint8_t *)b;
}

CALLED static uint32_t sort_bytes(uint32_t value)
{
	qsort(&value, sizeof(value), 1, compare);
	return value;
}

CALLED uint32_t work(unsigned int rounds)
{
	static uint32_t (*const steps[])(uint32_t) = { collatz, crc, dispatch, sort_bytes };
	uint32_t value = 12345;

	for (unsigned int round = 0; round < rounds; round++) {
		value = steps[round % 4](value * 1103515245 + round);
		value += descend(value, round % 3);
		if (round % 8 == 2)
			__asm__ volatile("svc #0" : : : "memory");
	}
	return value;
}

#ifdef CONFIG_ARCH_ARMV8A
__asm__(".section .text.spin, \"ax\"\n"
	".global spin\n"
	".type spin, %function\n"
	"spin:\n"
	".rept 62\n"
	"tbnz x0, #63, . + 4\n"
	".endr\n"
	"sub x0, x0, #1\n"
	"cbnz x0, spin\n"
	"ret\n"
	".size spin, . - spin\n"
	".previous");
#else
void spin(uintptr_t count)
{
	(void)count;
	abort();
}
#endif

CALLED void crash(void)
{
	calls = crc(calls);
	__builtin_trap();
}
