/*
 * Calls that optimisation makes easy to get wrong. The test reads each "CALLER > CALLEE xN"
 * comment as a call on that line.
 */
#include <setjmp.h>
#include <stdlib.h>

#include "other.h"

#ifndef ALWAYS_INLINE
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif

static jmp_buf escape;

static void leaf(void)
{
	total++;
}

ALWAYS_INLINE void innermost(void)
{
	leaf(); /* innermost > leaf x4 */
}

ALWAYS_INLINE void inl(void)
{
	innermost(); /* inl > innermost x3 */
	total++;
}

static void outer(void)
{
	for (int i = 0; i < 3; i++)
		inl(); /* outer > inl x3 */
	innermost();   /* outer > innermost x1 */
}

/* Always given the same constant, which invites a clone. */
static void scale(int factor)
{
	for (int i = 0; i < factor; i++)
		leaf(); /* scale > leaf x14 */
}

static void countdown(int n)
{
	if (n)
		countdown(n - 1); /* countdown > countdown x5 */
	total++;
}

static void first_handler(void)
{
	leaf(); /* first_handler > leaf x2 */
}

static void second_handler(void)
{
	in_other_file(); /* second_handler > in_other_file x1 */
}

static void dispatch(int which)
{
	static void (*volatile handlers[])(void) = { first_handler, second_handler };

	handlers[which](); /* dispatch > first_handler x2, dispatch > second_handler x1 */
}

__attribute__((noreturn)) static void give_up(void)
{
	longjmp(escape, 1);
}

/* Its return address is the first byte of whatever follows. */
__attribute__((noreturn)) static void ends_in_a_call(void)
{
	give_up(); /* ends_in_a_call > give_up x1 */
}

int main(void)
{
	outer();      /* main > outer x1 */
	scale(7);     /* main > scale x1 */
	scale(7);     /* main > scale x1 */
	countdown(5); /* main > countdown x1 */
	for (int i = 0; i < 3; i++)
		dispatch(i % 2); /* main > dispatch x3 */
	if (!setjmp(escape))
		ends_in_a_call(); /* main > ends_in_a_call x1 */
	return EXIT_SUCCESS;
}
