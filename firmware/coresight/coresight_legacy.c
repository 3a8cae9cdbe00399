/* The dump that SysRq-v printed on OMAP3 kernels, for etm2human and old scripts. */
#include "coresight_dump.h"
#include "coresight_text.h"

#define WORDS_PER_WATCHDOG_FEED 16

int coresight_dump_legacy(struct coresight *cs)
{
	int error = coresight_dump_begin(cs);

	if (!cs->path->sink.driver)
		coresight_print(cs, "No tracing hardware found\n");
	if (error)
		return error;
	coresight_print(cs, "Trace buffer contents length: %u\n--- ETB buffer begin ---\n",
			(uint32_t)(cs->capture.size + 3) / 4);
	for (unsigned int n = 0; cs->state == CORESIGHT_STOPPED && cs->capture.size; n++) {
		uint8_t bytes[4] = { 0 };
		uint32_t word = 0;

		if (n % WORDS_PER_WATCHDOG_FEED == 0)
			coresight_feed_watchdog(cs);
		coresight_read(cs, bytes, cs->capture.size < 4 ? cs->capture.size : 4);
		for (unsigned int at = 0; at < 4; at++)
			word = word << 8 | bytes[at];
		coresight_print(cs, "%x", word);
	}
	coresight_print(cs, "\n--- ETB buffer end ---\n");
	coresight_discard(cs);
	return cs->failure.error;
}
