/* The standard types, also in a tree whose <stdint.h> is empty, as U-Boot's is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The preprocessor cannot see a typedef, so a header without limits is taken to have no types.
 * These are the Linux kernel's, which such trees copy. Going through macros lets the tree declare
 * the names too, before this header or after it.
 */
#if !defined(UINT32_MAX) && !defined(UINT8_MAX) && !defined(INT32_MAX) && !defined(uint32_t)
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
