#ifndef PLATFORM_COMPILER_H
#define PLATFORM_COMPILER_H

/* For code in headers: GCC instruments an inline function wherever its caller is instrumented. */
#define PLATFORM_INLINE static inline __attribute__((always_inline, no_instrument_function))

/* Around the declarations of a header that C++ apps include. */
#ifdef __cplusplus
#define PLATFORM_BEGIN_C       extern "C" {
#define PLATFORM_END_C         }
#define PLATFORM_STATIC_ASSERT static_assert
#else
#define PLATFORM_BEGIN_C
#define PLATFORM_END_C
#define PLATFORM_STATIC_ASSERT _Static_assert
#endif

#define WEAK         __attribute__((weak))
#define MAYBE_UNUSED __attribute__((unused))

/* IS_ENABLED(CONFIG_X) is 1 if the option is on and 0 if not, for use in ordinary conditions. */
#define IS_ENABLED(option)      IS_ENABLED_VALUE(option)
#define IS_ENABLED_VALUE(value) IS_ENABLED_PROBE(IS_ENABLED_COMMA_##value)
#define IS_ENABLED_COMMA_1      0,
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the comma has to split the arguments */
#define IS_ENABLED_PROBE(comma)      IS_ENABLED_SECOND(comma 1, 0, 0)
#define IS_ENABLED_SECOND(a, b, ...) b

#endif
