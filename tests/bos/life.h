/* One program plays all parts: `life START PART [WORD]`. START is "library", which leaves MPI to it; a thread
 * level, at which the program starts MPI; or "serial". A level with a "-" before it starts no cohort. */
#ifndef TESTS_BOS_LIFE_H
#define TESTS_BOS_LIFE_H

#include <prmi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "life_Worker.h"
#include "sidl/runtime/io/loop.h"
#include "tests/support/require.h"

extern int rank;
extern bool owns_mpi;
extern const char *word;
extern _Thread_local sidl_BaseInterface ex;

/* What it gives is the program's status. */
#define PART(name)                                                                                           \
    static int part_##name(void);                                                                            \
    __attribute__((constructor)) static void add_##name(void)                                                \
    {                                                                                                        \
        add_part(#name, part_##name);                                                                        \
    }                                                                                                        \
    static int part_##name(void)
void add_part(const char *name, int (*play)(void));

#define MUST(call)                                                                                           \
    do {                                                                                                     \
        call;                                                                                                \
        sidl_report_exception(ex);                                                                           \
        REQUIRE(!ex);                                                                                        \
    } while (0)
#define MUST_RAISE(type, call)                                                                               \
    do {                                                                                                     \
        call;                                                                                                \
        REQUIRE(SIDL_CATCH(ex, type));                                                                       \
        SIDL_CLEAR(ex);                                                                                      \
    } while (0)

/* Starts the library as START says. */
void start(void);
/* The published worker, for the cohort or for this process alone. */
life_Worker connect_cohort(void);
life_Worker connect_alone(void);
/* This rank's block of ones. */
struct sidl_double__array *ones(int32_t length);
/* Returns 0 as a program does that never calls prmi_finalize. */
int end_plainly(void);

bool is(const char *wanted);
void touch(const char *file);
void await_file(const char *file);
void on_thread(void *(*run)(void *argument), void *argument);

#endif
