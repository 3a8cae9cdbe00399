/* What each protocol's exception numbers mean. */
#pragma once

#include <stdio.h>

#include "decode/coresight/source.h"

/* Protocols number their exceptions differently; these kinds are common to all. */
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
#define NAMED_EXCEPTIONS   32

struct exception_type {
	const char *name; /* NULL for an external interrupt */
	enum exception_kind kind;
};

struct exception_numbers {
	const struct exception_type *a_and_r, *m; /* NAMED_EXCEPTIONS for each profile */
	int (*m_interrupt)(unsigned int number);  /* the external interrupt, or -1 */
};

static inline struct exception_type exception_look_up(const struct trace_source *source,
						      unsigned int number)
{
	const struct exception_numbers *numbers = source->protocol->exceptions;
	bool m_profile = source->profile == PROFILE_M;

	if (numbers) {
		const struct exception_type *table = m_profile ? numbers->m : numbers->a_and_r;

		if (m_profile && numbers->m_interrupt(number) >= 0)
			return (struct exception_type){ NULL, EXCEPTION_INTERRUPT };
		if (number < NAMED_EXCEPTIONS && table[number].name)
			return table[number];
	}
	return (struct exception_type){ "Reserved", EXCEPTION_OTHER };
}

/* Such as "IRQ", "SysTick" or "IRQ17", as listings spell it. Returns `name`. */
static inline const char *exception_name(const struct trace_source *source, unsigned int number,
					 char name[EXCEPTION_NAME_MAX])
{
	const char *known = exception_look_up(source, number).name;

	if (known)
		snprintf(name, EXCEPTION_NAME_MAX, "%s", known);
	else
		snprintf(name, EXCEPTION_NAME_MAX, "IRQ%d",
			 source->protocol->exceptions->m_interrupt(number));
	return name;
}
