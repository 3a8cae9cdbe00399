/* The registers that a crash dump names, as the initialiser of a struct fwtrace_register array. */
#ifndef TRACE_PORT_CRASH_REGISTERS_H
#define TRACE_PORT_CRASH_REGISTERS_H

#define CRASH_REGISTER_COUNT 10

/* clang-format off */
#define CRASH_REGISTERS(fault) {							\
	{ "pc", (fault)->pc },           { "lr", (fault)->lr },				\
	{ "sp", (fault)->sp },           { "psr", (fault)->psr },			\
	{ "status", (fault)->status },   { "address", (fault)->address },		\
	{ "r0", (fault)->registers[0] }, { "r1", (fault)->registers[1] },		\
	{ "r2", (fault)->registers[2] }, { "r3", (fault)->registers[3] },		\
}
/* clang-format on */

#endif
