#include "decode/flow/flow.h"

const char *gap_cause_text(enum gap_cause cause)
{
	static const char *const texts[GAP_CAUSE_COUNT] = {
		[GAP_UNSYNCED] = "no sync point yet",
		[GAP_WRAPPED] = "buffer wrapped",
		[GAP_DAMAGED] = "capture damaged",
		[GAP_OVERFLOW] = "trace unit overflow",
		[GAP_BAD_PACKET] = "bad packet",
		[GAP_CUT_OFF] = "packet cut off",
		[GAP_NO_IMAGE] = "address outside every image",
		[GAP_MISMATCH] = "image contradicts the trace",
		[GAP_UNSUPPORTED] = "code that cannot be followed",
		[GAP_RETURN_UNKNOWN] = "return to a call that was not seen",
	};

	return texts[cause];
}
