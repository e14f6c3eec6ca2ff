/* What the classes of zoo.sidl have done so far, as words. */
#ifndef TESTS_SIDL_RUNTIME_DIARY_H
#define TESTS_SIDL_RUNTIME_DIARY_H

#include <stdbool.h>

/* Also empties it. */
bool diary_is(const char *expected);
/* Frees the text. */
bool text_is(char *text, const char *expected);

#endif
