/* Prints lines that differ and lines that do not. A mark after each shows where it belongs. */
#include <stdio.h>

#include "platform/console.h"
#include "trace/fwtrace.h"

#define ROUNDS 40

static void work(void)
{
	__asm__ volatile("");
}

/* The ring is sent in the middle of some of these lines. */
static void say_round(int round)
{
	char name[sizeof("round -2147483648")];

	snprintf(name, sizeof(name), "round %d", round);
	console_print("\033[1mround ");
	for (int i = 0; i < 10; i++)
		work();
	console_print_decimal(round);
	console_print("\033[0m\r\n\n");
	fwtrace_mark(name);
}

static void say_same(void)
{
	console_print("the same long line, over and over and over again\n");
	fwtrace_mark("the same");
}

int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		say_round(round);
		for (int i = 0; i <= round % 3; i++)
			say_same();
	}
	return 0;
}
