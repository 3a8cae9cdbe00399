/* The tests know each line's count, and find it by its call. */
#include "subject.h"

static inline void inlined(int round)
{
	if (round % 10 == 0)
		tenth();
}

int subject(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		if (round % 4 == 0)
			quarter();
		else
			rest();
		if (round == 5000)
			never();
		inlined(round);
		handlers[round % 8 == 0]();
		/* clang-format off */
		for (volatile int pass = 0; pass < 3; pass++) repeated();
		/* clang-format on */
	}
	return rounds;
}

#ifdef __clang__
void unrolled(volatile int *out, int rounds)
{
#pragma clang loop unroll_count(4)
	for (int round = 0; round < rounds; round++)
		*out = round;
}
#endif
