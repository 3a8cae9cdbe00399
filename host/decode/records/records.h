/* Decodes call records and the runtime's notices. docs/formats/console.md describes both. */
#pragma once

#include "capture/log/console.h"
#include "decode/records/coreboot.h"
#include "decode/records/resolver.h"

/* Starts zeroed, but for the first four members. */
struct records {
	struct events *events;
	struct resolver *resolver;
	/* Called at a start notice, while addresses still belong to the boot before. */
	int (*boot_ends)(void *ctx);
	void *ctx;

	struct coreboot_watch coreboot;
};

/* Takes every item of a log but the frames. */
int records_feed(struct records *records, const struct console_item *item);
/* In its place, for text that reaches the sink by another way. */
void records_watch_text(struct records *records, const struct console_item *item);
/* Gives an item to the sink as text, undecoded. */
int records_pass_text(const struct events *events, const struct console_item *item);
