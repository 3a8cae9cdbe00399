/* Writes any CoreSight capture as a snapshot directory, with its code. */
#pragma once

#include "capture/capture.h"

/*
 * Notes the capture's losses. The files have names of our own making, and appear in `directory`
 * only if all went well.
 */
int snapshot_write(const char *capture, const struct capture_options *options,
		   const char *directory, struct diag *diag);
