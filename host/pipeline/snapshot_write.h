/* Writes any CoreSight capture as a snapshot directory, with its code. */
#pragma once

#include "capture/capture.h"

/*
 * Notes the capture's losses. No file name comes from the capture. The files appear in `directory`
 * only if all went well.
 */
int snapshot_write(const char *capture, const struct capture_options *options,
		   const char *directory, struct diag *diag);
