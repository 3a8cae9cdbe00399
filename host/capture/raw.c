/* A buffer as a debugger saves it, or as a trace port sends it. */
#include "capture/readers.h"

int raw_read(struct input *input, struct delivery *delivery)
{
	const struct capture_buffer buffer = {
		.trace = { .name = "raw", .may_have_stop_mark = true },
		.size = input->live ? BUFFER_SIZE_UNKNOWN : input->size,
	};
	uint64_t all = UINT64_MAX;
	int err = delivery->sink.begin(delivery, &buffer);

	if (!err)
		err = delivery_copy(delivery, input, &all);
	return err ? err : delivery->sink.end(delivery);
}
