/* What newlib and picolibc both need, under names of our own. */
#ifndef LIBC_SYSTEM_H
#define LIBC_SYSTEM_H

#include <stddef.h>

/* Behaves as sbrk(). */
void *system_grow_heap(ptrdiff_t increment);

/* Waits for a byte from the console. A terminal's Enter key reads as a newline. */
char system_read_byte(void);

/* Ends the run with a shell's status for that signal. abort() comes here. */
__attribute__((noreturn)) void system_raise(int signal);

/* Both libraries supply this. */
void __libc_init_array(void);

#endif
