/* C++ and Rust names as people read them. */
#pragma once

#include <stdbool.h>

/* The caller frees these. A name that is not mangled is only copied. NULL if memory ran out. */
char *demangle_short(const char *symbol);
char *demangle_full(const char *symbol);
/* The same as demangle_short() gives, from a signature. */
char *signature_short(const char *signature);
bool is_mangled(const char *symbol);
