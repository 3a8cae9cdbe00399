/* A boot with a known shape, for the views. SLOW makes calibrate() wait three times as long. */
#include <stdio.h>

#include "trace/fwtrace.h"

#define KEEP __attribute__((noinline))

#ifndef SLOW
#define SLOW 0
#endif

static KEEP void delay(unsigned int turns)
{
	for (volatile unsigned int i = 0; i < turns; i++)
		;
}

static KEEP void poll_status(void)
{
	delay(10);
}

static KEEP void probe(void)
{
	for (int i = 0; i < 5; i++)
		poll_status();
}

static KEEP void calibrate(void)
{
	delay(SLOW ? 3000 : 1000);
}

static KEEP void blink(void)
{
	delay(200);
}

static KEEP void load(void)
{
	delay(2000);
}

int main(void)
{
	static const char led_task, main_task;

	puts("views: starting");
	fwtrace_span_begin("devices");
	probe();
	calibrate();
	fwtrace_span_end("devices");
	fwtrace_mark("\"ready\" <&>");
	if (CONFIG_TRACE_TASKS) {
		fwtrace_task_switch(&main_task, "boot");
		fwtrace_task_switch(&led_task, "led \"]]>\\");
		blink();
		fwtrace_task_switch(&main_task, "boot");
	}
	load();
	return 0;
}
