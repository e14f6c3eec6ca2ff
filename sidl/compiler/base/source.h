/* An input file in memory, in one form whatever editor saved it. */
#ifndef SIDL_COMPILER_BASE_SOURCE_H
#define SIDL_COMPILER_BASE_SOURCE_H

#include "sidl/compiler/base/arena.h"

struct source {
    const char *path;
    const char *text; /* terminated; without a byte-order mark; lines end in \n */
    size_t length;
};

/* A SIDL file. Its text becomes UTF-8 without null bytes: what is not UTF-8 is read as Latin-1. */
struct source *source_from_sidl(struct arena *arena, const char *path, const char *bytes, size_t length);

/* A C file. Its bytes stay as they are, line ends aside, because some may stand in string literals. */
struct source *source_from_c(struct arena *arena, const char *path, const char *bytes, size_t length);

/* "UTF-16" or "UTF-32" if the bytes look like one of those; else NULL. */
const char *wide_encoding(const char *bytes, size_t length);

/* The length of the well-formed UTF-8 character that begins there, or 0. */
size_t utf8_length(const char *bytes, size_t available);

#endif
