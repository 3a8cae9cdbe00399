/* The compiler extensions that the runtime needs. GCC and Clang have them, in C and C++. */
#pragma once

/* Attributes are spelled __name__ throughout, since trees define macros such as `noinline`. */

/* Keeps a function out of the trace. Naked functions need it: the hooks would destroy LR. */
#define FWTRACE_SKIP __attribute__((__no_instrument_function__))

/* Even an inlined function is instrumented, unless it opts out. */
#define FWTRACE_INLINE static inline __attribute__((__always_inline__, __no_instrument_function__))

#ifdef __cplusplus
#define FWTRACE_BEGIN_C extern "C" {
#define FWTRACE_END_C   }
#else
#define FWTRACE_BEGIN_C
#define FWTRACE_END_C
#endif
