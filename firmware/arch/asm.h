/* Assembler macros. Tools find a function by its symbol's type and size, so each gets both. */
#ifndef ARCH_ASM_H
#define ARCH_ASM_H

/* clang-format off */
#define FUNCTION(name) .type name, %function; name:
#define END(name)      .size name, . - name
/* clang-format on */

#endif
