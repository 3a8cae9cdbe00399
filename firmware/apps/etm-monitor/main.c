/* Nothing but the trace monitor: the image to load first on a new chip. Ctrl-D ends it. */
#include "coresight_port/etm.h"
#include "platform/console.h"

#define CTRL_D 4

int main(void)
{
	console_print("fwtrace monitor: try trace_selftest, or help\n");
	for (;;) {
		int c = console_get();

		if (c == CTRL_D)
			return 0;
		if (c >= 0)
			etm_monitor_feed((char)c);
	}
}
