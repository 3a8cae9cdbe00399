#include "decode/coresight/formatter.h"

#include <strings.h>

#include "base/util.h"

static const char *const framing_names[] = { "auto", "none", "memory", "tpiu" };

const char *framing_name(enum framing framing)
{
	return framing_names[framing];
}

bool framing_parse(const char *name, enum framing *framing)
{
	for (size_t i = 0; i < ARRAY_SIZE(framing_names); i++) {
		if (!strcasecmp(name, framing_names[i])) {
			*framing = i;
			return true;
		}
	}
	return false;
}
