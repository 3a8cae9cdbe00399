#include "subject.h"

#define ROUNDS 200

static volatile int state;

void quarter(void)
{
	state = 1;
}

void rest(void)
{
	state = 2;
}

void tenth(void)
{
	state = 3;
}

void never(void)
{
	state = 4;
}

void often(void)
{
	state = 5;
}

void seldom(void)
{
	state = 6;
}

void repeated(void)
{
	state = 7;
}

void (*const handlers[2])(void) = { often, seldom };

/* Tests overwrite this name in the ELF file with an awkward one. */
__attribute__((noinline)) void renamed_by_the_tests(void)
{
	state = 8;
}

int main(void)
{
	renamed_by_the_tests();
	subject(ROUNDS);
	subject(ROUNDS);
#ifdef WITH_CLANG
	clang_subject(ROUNDS);
	clang_subject(ROUNDS);
	unrolled(&state, ROUNDS);
#endif
	return 0;
}
