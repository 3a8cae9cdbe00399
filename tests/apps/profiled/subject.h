#pragma once

/* They are in another file than the subject, so each call marks a block of its own. */
void quarter(void);
void rest(void);
void tenth(void);
void never(void);
void often(void);
void seldom(void);
void repeated(void);
extern void (*const handlers[2])(void);

/* The same source, as GCC and as Clang built it. */
int subject(int rounds);
int clang_subject(int rounds);

/* Only Clang builds this. */
void unrolled(volatile int *out, int rounds);
