/* What the parts of the test of sidl_dynamic.h share. */
#ifndef TESTS_SIDL_RUNTIME_DYNAMIC_FIELD_H
#define TESTS_SIDL_RUNTIME_DYNAMIC_FIELD_H

#include <prmi.h>
#include <sidl_String.h>
#include <sidl_dynamic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(bool holds, sidl_BaseInterface ex, const char *file, int line, const char *text)
{
    if (holds && !ex)
        return;
    fprintf(stderr, "%s:%d: %s\n", file, line, text);
    sidl_report_exception(ex);
    exit(1);
}

/* Whether the exception is of that class and has those words in its note. It is cleared. */
static inline bool raised(sidl_BaseInterface *ex, const char *class_name, const char *words)
{
    sidl_BaseInterface ignored;
    char *note =
        SIDL_CATCH(*ex, class_name) ? sidl_BaseException_getNote((sidl_BaseException)*ex, &ignored) : NULL;
    const bool fits = note && strstr(note, words);
    free(note);
    if (fits)
        SIDL_CLEAR(*ex)
    return fits;
}

/* The condition holds, and leaves no exception in `ex`. */
#define CHECK(condition)                                                                                     \
    do {                                                                                                     \
        const bool holds = (condition);                                                                      \
        check(holds, ex, __FILE__, __LINE__, #condition);                                                    \
    } while (0)

/* The level of a new dyn.Field, and the length of the parallel arrays. */
enum { FIELD_LEVEL = 5, LENGTH = 12 };

/* The sum of i * i below LENGTH. */
enum { MOMENT = 506 };

/* A view of what this one of two callers offers of a whole array. */
static inline void *half_of(void *whole)
{
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    const int32_t start[] = {rank * LENGTH / 2};
    return sidl_double__array_slice(whole, 1, (int32_t[]){LENGTH / 2}, start, NULL, start);
}

/* Defines the types of dynamic.sidl but dyn.Child and dyn.Base, which must be in memory. */
void field_define(void);
/* Implements dyn.Field and dyn.Refused, by whichever descriptors have those names. */
void field_implement(void);
/* The dyn.Fields that have been constructed and not destroyed. */
extern int field_count;

#endif
