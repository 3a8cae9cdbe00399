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

/* Every character of this name means something in one of the formats. */
void hostile(void) __asm__("\"(1) a:b,c<i>\"");

__attribute__((noinline)) void hostile(void)
{
	state = 8;
}

int main(void)
{
	hostile();
	subject(ROUNDS);
	subject(ROUNDS);
#ifdef WITH_CLANG
	clang_subject(ROUNDS);
	clang_subject(ROUNDS);
#endif
	return 0;
}
