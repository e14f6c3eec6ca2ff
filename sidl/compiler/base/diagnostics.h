/* Errors and warnings. They are collected, and then printed in the order of their places. */
#ifndef SIDL_COMPILER_BASE_DIAGNOSTICS_H
#define SIDL_COMPILER_BASE_DIAGNOSTICS_H

#include "sidl/compiler/base/model.h"
#include "sidl/compiler/base/text.h"

#include <stdio.h>

/* Starts zeroed but for the arena. */
struct diagnostics {
    struct arena *arena;
    bool quiet; /* warnings are dropped */
    size_t errors, warnings;
    LIST_OF(struct diagnostic) pending;
    struct diagnostic *latest; /* what a note would belong to */
};

/* The place of a message that is about no stretch of a file. */
#define NOWHERE ((struct place){0})

void report_error(struct diagnostics *diagnostics, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void report_warning(struct diagnostics *diagnostics, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A warning that is never dropped, because it tells what was done to a user's file. */
void report_notice(struct diagnostics *diagnostics, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds to the error or warning that was reported last. */
void report_note(struct diagnostics *diagnostics, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Whether there are so many errors that looking for more is pointless. */
bool diagnostics_are_full(const struct diagnostics *diagnostics);

/* Adds to `text` what was reported since the last time. */
void diagnostics_spell(struct diagnostics *diagnostics, struct text *text);
/* Prints that. */
void diagnostics_print(struct diagnostics *diagnostics, FILE *stream);

#endif
