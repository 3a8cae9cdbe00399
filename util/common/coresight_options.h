/* The options that select, describe and decode CoreSight trace. */
#pragma once

#include "capture/capture.h"
#include "common/cli.h"

extern const struct cli_option coresight_options[];

/* What they were set to. The command adds `images` and, if it likes, before_read(). */
extern struct capture_options capture_options;

/* For programs that take only some of the options. */
cli_setter set_core_option;     /* const struct cpu_model * */
cli_setter add_register_option; /* struct capture_options */
