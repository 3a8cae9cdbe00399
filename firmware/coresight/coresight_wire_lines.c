/*
 * The function tracer's writer of wire lines, so that this directory's files are all that the
 * drivers need. The symbols are weak, because firmware that has both directories compiles it twice.
 */
#pragma weak fwtrace_checksum
#pragma weak fwtrace_frame_binary
#pragma weak fwtrace_frame_text
#pragma weak fwtrace_put_hex

#include "fwtrace_frame.c" /* NOLINT(bugprone-suspicious-include) */
