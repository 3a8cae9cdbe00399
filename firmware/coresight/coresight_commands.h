/* The interface between the monitor and its commands. */
#pragma once

#include "coresight_monitor.h"

/* What a command returns to have its usage printed. */
#define CORESIGHT_USAGE 1

/* A command. `words` are its arguments, without its name. */
typedef int coresight_command_fn(struct coresight_monitor *monitor, int count, char *const *words);

coresight_command_fn coresight_command_info, coresight_command_status, coresight_command_discover;
coresight_command_fn coresight_command_mode, coresight_command_option, coresight_command_range;
coresight_command_fn coresight_command_config;

/* Decimal, or hex after 0x. False for anything else, or a value above `maximum`. */
bool coresight_parse_number(const char *word, uintptr_t maximum, uintptr_t *value);
