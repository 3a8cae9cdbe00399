/*
 * GCC gives no call-frame information for the epilogues of Armv6-M code, so the rules there still
 * describe a frame that is half gone. Running the rest of the epilogue gives the true caller.
 */
#pragma once

#include "image/cfi.h"

/* As image_step_frame(). False, with nothing changed, unless the code runs straight to a return. */
bool thumb_step_epilogue(const struct image *image, uint64_t address, struct cfi_frame *frame,
			 uint64_t *return_address);
