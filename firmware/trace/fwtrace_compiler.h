/*
 * What the runtime needs of the compiler: extensions that GCC and Clang have, in C and C++, and the
 * standard types, also in a tree whose <stdint.h> has none, as in U-Boot.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The preprocessor cannot see a typedef, so a header without 32-bit limits is taken to have no
 * types. These are the Linux kernel's, which such trees copy. Going through macros lets the tree
 * declare the names too, before this header or after it.
 */
#if !defined(UINT32_MAX) && !defined(INT32_MAX) && !defined(uint32_t)
typedef unsigned char fwtrace_uint8_t;
typedef unsigned short fwtrace_uint16_t;
typedef unsigned int fwtrace_uint32_t;
typedef unsigned long long fwtrace_uint64_t;
typedef unsigned long fwtrace_uintptr_t;
typedef int fwtrace_int32_t;
typedef long long fwtrace_int64_t;

#define uint8_t   fwtrace_uint8_t
#define uint16_t  fwtrace_uint16_t
#define uint32_t  fwtrace_uint32_t
#define uint64_t  fwtrace_uint64_t
#define uintptr_t fwtrace_uintptr_t
#define int32_t   fwtrace_int32_t
#define int64_t   fwtrace_int64_t
#endif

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
