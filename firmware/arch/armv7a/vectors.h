/* The entries of the Armv7-A vector table. Shared with the assembler. */
#ifndef ARCH_ARMV7A_VECTORS_H
#define ARCH_ARMV7A_VECTORS_H

#define VECTOR_UNDEFINED      1
#define VECTOR_SVC            2
#define VECTOR_PREFETCH_ABORT 3
#define VECTOR_DATA_ABORT     4
#define VECTOR_FIQ            7

#endif
