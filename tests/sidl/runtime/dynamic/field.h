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

/* main.c */

void *load(const char *library);
/* By the object's real class, which a proxy asks its server for. */
const struct sidl_method *method_of(void *object, const char *name);
/* Calls a method that takes nothing and gives an int. An exception ends the program. */
int32_t int_of(void *object, const char *name);

/* inheriting.c */

/* Defines and implements a class with those parents, of which the second may be NULL. It lists the first's
 * method `overridden` again, or none. */
const struct sidl_type *make_class(const char *name, const struct sidl_type *parent,
                                   const struct sidl_type *interface, const char *overridden,
                                   struct sidl_dynamic_class implementation);
/* A new object whose level is 1000 more than that of its parent class. */
void *create_heir(const char *name, const char *parent);
void check_inheriting(void);
/* The scene in which the compiled parent's library comes last. */
void inherit_from_a_late_library(void);

/* owners.c */

void check_owners(void);

/* probe.c */

void publish_probe(void);
/* `field` is a parallel proxy of a dyn.Field. */
void check_probe(void *field);

/* field.c */

/* Defines the types of dynamic.sidl but dyn.Probe, dyn.Child and dyn.Base, which must be in memory. */
void field_define(void);
/* Implements dyn.Field and dyn.Refused, by whichever descriptors have those names. */
void field_implement(void);
/* The dyn.Fields that have been constructed and not destroyed. */
extern int field_count;

#endif
