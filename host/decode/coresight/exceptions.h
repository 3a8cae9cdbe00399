/* What each protocol's exception numbers mean. */
#pragma once

#include "decode/coresight/source.h"

/* Protocols number their exceptions differently; these are the kinds that views tell apart. */
enum exception_kind {
	EXCEPTION_OTHER,
	EXCEPTION_RESET,
	EXCEPTION_DEBUG_HALT, /* no handler runs */
	EXCEPTION_CALL,       /* SVC, HVC, SMC */
	EXCEPTION_INTERRUPT,
	EXCEPTION_FAULT,
	EXCEPTION_LAZY_FP, /* the M profile saved floating-point registers; no handler runs */
};

#define EXCEPTION_NAME_MAX 24

enum exception_kind exception_classify(const struct trace_source *source, unsigned int number);

/* Such as "IRQ", "SysTick" or "IRQ17", as the listing spells it. Returns `name`. */
const char *exception_name(const struct trace_source *source, unsigned int number,
			   char name[EXCEPTION_NAME_MAX]);
