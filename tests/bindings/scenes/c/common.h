/* What the C client and the C server both use: checks, and the samples of stage.sidl. */
#ifndef TESTS_BINDINGS_SCENES_C_COMMON_H
#define TESTS_BINDINGS_SCENES_C_COMMON_H

#include <prmi.h>
#include <sidl_String.h>
#include <stdbool.h>
#include <stdlib.h>

#include "stage.h"
#include "stage_props.h"
#include "tests/bindings/scenes/scenes.h"

/* Ends the program unless the condition holds. */
#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
/* The last argument of a call that must not throw. If it does, the next OK or CHECK ends the program. */
#define OK expect_no_exception(__FILE__, __LINE__)
void check(bool holds, const char *condition, const char *file, int line);
sidl_BaseInterface *expect_no_exception(const char *file, int line);

#define INTS(...) ((const int32_t[]){__VA_ARGS__})
#define LONGS(...) ((const int64_t[]){__VA_ARGS__})
#define DOUBLES(...) ((const double[]){__VA_ARGS__})

/* These ignore NULL. */
void release(void *object);
void release_array(void *array);

/* Whether the text, which this frees, is the expected one. */
bool take_text(char *text, const char *expected);
/* A new string of that many equal letters. */
char *repeated(char letter, int count);
bool has_note(sidl_BaseInterface thrown, const char *note);
bool has_bounds(const void *array, int dim, int lower, int upper);

/* New arrays (lower:upper) of the values, and whether an array is just that. */
struct sidl_int__array *new_ints(int lower, int upper, const int32_t *values);
struct sidl_long__array *new_longs(int lower, int upper, const int64_t *values);
struct sidl_double__array *new_doubles(int lower, int upper, const double *values);
bool are_ints(const struct sidl_int__array *array, int lower, int upper, const int32_t *values);
bool are_longs(const struct sidl_long__array *array, int lower, int upper, const int64_t *values);
bool are_doubles(const struct sidl_double__array *array, int lower, int upper, const double *values);

/* A table is (2:3, -1:1), with the elements sign * (10i + j). */
struct sidl_int__array *new_table(enum sidl_array_ordering ordering);
bool is_table(const struct sidl_int__array *table, int sign);

/* Sets the elements to 10i + j, and asks whether they are sign times that. */
void fill_field(struct sidl_double__array *u);
bool is_field(const struct sidl_double__array *u, int sign);

struct stage_Record__data new_record(int k);
bool is_record(const struct stage_Record__data *record, int k);

enum sample { X, Y };

struct stage_Point__data sample_Point(enum sample which);
bool is_Point(struct stage_Point__data point, enum sample which);

/* ROW(name, type, the arrays' prefix, what releases a value) for the types that arrays can hold. */
#define ELEMENT_TYPES(ROW)                                                                                   \
    ROW(Bool, sidl_bool, sidl_bool, (void))                                                                  \
    ROW(Char, char, sidl_char, (void))                                                                       \
    ROW(Int, int32_t, sidl_int, (void))                                                                      \
    ROW(Long, int64_t, sidl_long, (void))                                                                    \
    ROW(Float, float, sidl_float, (void))                                                                    \
    ROW(Double, double, sidl_double, (void))                                                                 \
    ROW(Fcomplex, struct sidl_fcomplex, sidl_fcomplex, (void))                                               \
    ROW(Dcomplex, struct sidl_dcomplex, sidl_dcomplex, (void))                                               \
    ROW(Opaque, void *, sidl_opaque, (void))                                                                 \
    ROW(String, char *, sidl_string, free)                                                                   \
    ROW(Mood, enum stage_Mood__enum, stage_Mood, (void))                                                     \
    ROW(Prop, stage_props_Prop, stage_props_Prop, release)

/* A pair is an array (lower:lower + 1) of the sample `first`, and then the other one. */
#define DECLARE_SAMPLES(name, type, prefix, drop)                                                            \
    type sample_##name(enum sample which);                                                                   \
    bool is_##name(type value, enum sample which);                                                           \
    void fill_pair_##name(struct prefix##__array *pair, enum sample first);                                  \
    struct prefix##__array *new_pair_##name(int lower, enum sample first);                                   \
    bool is_pair_##name(const struct prefix##__array *pair, int lower, enum sample first);
ELEMENT_TYPES(DECLARE_SAMPLES)

#endif
