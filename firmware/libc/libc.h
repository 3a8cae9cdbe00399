/* What the glue for newlib and for picolibc has in common. */
#ifndef LIBC_LIBC_H
#define LIBC_LIBC_H

/* Prepares the C library and runs the constructors. */
void libc_start(void);

/* Waits for a byte from the console. A terminal's Enter key reads as a newline. */
char libc_read_byte(void);

/* Both libraries supply this. */
void __libc_init_array(void);

#endif
