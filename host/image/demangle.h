/* C++ names as people read them. */
#pragma once

/*
 * A symbol's name without parameters, and with long template arguments as "<...>". Any other
 * name is only copied. The caller frees it; NULL if memory ran out.
 */
char *demangle_short(const char *symbol);
