/* The stacks that each core has besides its main one. Shared with the linker script. */
#ifndef ARCH_STACKS_H
#define ARCH_STACKS_H

#define FAULT_STACK_SIZE 0x2000

/* Armv7-A only: one for IRQ mode, and one for Supervisor mode. */
#define HANDLER_STACK_SIZE 0x4000

#endif
