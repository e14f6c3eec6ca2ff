/* The words that mean something else where generated C++ is compiled. */
#ifndef SIDL_COMPILER_EMIT_CXX_RESERVED_H
#define SIDL_COMPILER_EMIT_CXX_RESERVED_H

#include <stdbool.h>

/* Whether it is a keyword or a macro, and so can name nothing. */
bool cxx_is_reserved(const char *name);

/* Whether the global namespace has it already. */
bool cxx_is_global(const char *name);

#endif
