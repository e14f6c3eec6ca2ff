/* Words that make poor names. A name is not empty. */
#ifndef SIDL_COMPILER_FRONT_CHECK_RESERVED_H
#define SIDL_COMPILER_FRONT_CHECK_RESERVED_H

#include <stdbool.h>

/* C's keywords, and `self`. */
bool is_reserved_name(const char *name);
/* Those of Babel's other languages. */
bool is_foreign_keyword(const char *name);

#endif
