/* What the ranks of any scene check with. */
#ifndef TESTS_PRMI_COLLECTIVE_CHECKS_H
#define TESTS_PRMI_COLLECTIVE_CHECKS_H

#include <prmi.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/require.h"

extern _Thread_local sidl_BaseInterface ex;

/* The statement passes &ex to a call, which must not throw; or must throw that class with that text in its
 * note. */
#define MUST(...) ((__VA_ARGS__), scene_expect(NULL, NULL, __FILE__, __LINE__))
#define THROWS(type, text, ...) ((__VA_ARGS__), scene_expect(type, text, __FILE__, __LINE__))
void scene_expect(const char *type, const char *text, const char *file, int line);

void release(void *object);
/* The number in that environment variable. */
long setting(const char *name, long usual);
/* Requires the same value on all ranks of this cohort. */
void require_equal_everywhere(int64_t value);

/* Files let the two sides wait for each other outside the library. */
void announce(const char *name);
bool is_announced(const char *name);
void await_announcement(const char *name);

#endif
