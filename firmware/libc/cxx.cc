/* What C++ code needs of its run-time library when it has no exceptions and no RTTI. */
#include <stdio.h>
#include <stdlib.h>

#include "platform/compiler.h"

[[noreturn]] static void fail(const char *cause)
{
	fputs("c++: ", stderr);
	fputs(cause, stderr);
	fputs("\n", stderr);
	abort();
}

WEAK void *operator new(size_t size)
{
	void *memory = malloc(size ? size : 1);

	if (!memory)
		fail("out of memory");
	return memory;
}

WEAK void *operator new[](size_t size)
{
	return operator new(size);
}

WEAK void operator delete(void *memory) noexcept
{
	free(memory);
}

WEAK void operator delete(void *memory, size_t) noexcept
{
	operator delete(memory);
}

WEAK void operator delete[](void *memory) noexcept
{
	operator delete(memory);
}

WEAK void operator delete[](void *memory, size_t) noexcept
{
	operator delete(memory);
}

extern "C" WEAK void __cxa_pure_virtual()
{
	fail("call of a pure virtual function");
}

/* The standard containers call these where they would throw. */
#define INSTEAD_OF_THROWING(name, ...)        \
	WEAK void __throw_##name(__VA_ARGS__) \
	{                                     \
		fail(#name);                  \
	}

namespace std
{
INSTEAD_OF_THROWING(bad_alloc)
INSTEAD_OF_THROWING(bad_array_new_length)
INSTEAD_OF_THROWING(bad_function_call)
INSTEAD_OF_THROWING(length_error, const char *)
INSTEAD_OF_THROWING(logic_error, const char *)
INSTEAD_OF_THROWING(out_of_range, const char *)
INSTEAD_OF_THROWING(out_of_range_fmt, const char *, ...)
} // namespace std
