#include "decode/records/record_decoders.h"

static int on_boot_end(void *ctx)
{
	return packed_finish(((struct record_decoders *)ctx)->packed);
}

int record_decoders_open(struct record_decoders *decoders, struct stacks *stacks,
			 struct resolver_images images)
{
	decoders->records = (struct records){ .events = stacks->events,
					      .boot_ends = on_boot_end,
					      .ctx = decoders };

	int err = resolver_new(stacks->events, images, &decoders->records.resolver);

	return err ? err : packed_new(stacks, decoders->records.resolver, &decoders->packed);
}

void record_decoders_close(struct record_decoders *decoders)
{
	packed_free(decoders->packed);
	resolver_free(decoders->records.resolver);
}

int record_decoders_finish(struct record_decoders *decoders)
{
	int err = packed_release_text(decoders->packed);

	return err ? err : packed_finish(decoders->packed);
}
