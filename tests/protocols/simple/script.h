/* Carries out the `call:` lines of a recording, and checks its `result:` lines. */
#ifndef TESTS_PROTOCOLS_SIMPLE_SCRIPT_H
#define TESTS_PROTOCOLS_SIMPLE_SCRIPT_H

#include "sidl/runtime/marshal/marshal.h"

/* The objects that the lines call p, t and so on, by their first letter. */
extern void *script_objects[128];

/* Ends the process unless the call gives that result. With `checks_urls`, a remote result must have the
 * recorded URL. */
void script_run(const char *call, const char *result, bool checks_urls);

/* notation.c: reads a value at *at into `to`, as in an argument vector, and moves past it. An rarray is read
 * as an array. */
void notation_read(const char **at, const struct sidl_param *param, void *to);
bool notation_take(const char **at, const char *text);

#endif
