/* What the C client and the C server both use: checks, and the samples of stage.sidl. */
#include "common.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static sidl_BaseInterface unexpected;

void check(bool holds, const char *condition, const char *file, int line)
{
    if (unexpected) {
        fprintf(stderr, "%s:%d: this call or the one before it threw:\n", file, line);
        sidl_report_exception(unexpected);
        _Exit(1);
    }
    if (!holds) {
        fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
        _Exit(1);
    }
}

sidl_BaseInterface *expect_no_exception(const char *file, int line)
{
    check(true, "", file, line);
    return &unexpected;
}

void release(void *object)
{
    if (object)
        sidl_BaseInterface_deleteRef(object, OK);
}

void release_array(void *array)
{
    sidl__array_deleteRef(array);
}

bool take_text(char *text, const char *expected)
{
    const bool is_equal = text && strcmp(text, expected) == 0;
    free(text);
    return is_equal;
}

char *repeated(char letter, int count)
{
    return memset(calloc((size_t)count + 1, 1), letter, (size_t)count);
}

bool has_note(sidl_BaseInterface thrown, const char *note)
{
    return take_text(sidl_BaseException_getNote((sidl_BaseException)thrown, OK), note);
}

bool has_bounds(const void *array, int dim, int lower, int upper)
{
    return array && sidl__array_lower(array, dim) == lower && sidl__array_upper(array, dim) == upper;
}

#define DEFINE_VECTORS(name, type, prefix)                                                                   \
    struct prefix##__array *new_##name(int lower, int upper, const type *values)                             \
    {                                                                                                        \
        struct prefix##__array *array = prefix##__array_createCol(1, &lower, &upper);                        \
        for (int i = lower; i <= upper; i++)                                                                 \
            sidlArrayElem1(array, i) = values[i - lower];                                                    \
        return array;                                                                                        \
    }                                                                                                        \
    bool are_##name(const struct prefix##__array *array, int lower, int upper, const type *values)           \
    {                                                                                                        \
        bool is_equal = has_bounds(array, 0, lower, upper);                                                  \
        for (int i = lower; i <= upper && is_equal; i++)                                                     \
            is_equal = sidlArrayElem1(array, i) == values[i - lower];                                        \
        return is_equal;                                                                                     \
    }
DEFINE_VECTORS(ints, int32_t, sidl_int)
DEFINE_VECTORS(longs, int64_t, sidl_long)
DEFINE_VECTORS(doubles, double, sidl_double)

struct sidl_int__array *new_table(enum sidl_array_ordering ordering)
{
    struct sidl_int__array *table = ordering == sidl_row_major_order
                                        ? sidl_int__array_createRow(2, INTS(2, -1), INTS(3, 1))
                                        : sidl_int__array_createCol(2, INTS(2, -1), INTS(3, 1));
    for (int i = 2; i <= 3; i++)
        for (int j = -1; j <= 1; j++)
            sidlArrayElem2(table, i, j) = 10 * i + j;
    return table;
}

bool is_table(const struct sidl_int__array *table, int sign)
{
    bool is_equal = has_bounds(table, 0, 2, 3) && has_bounds(table, 1, -1, 1);
    for (int i = 2; i <= 3; i++)
        for (int j = -1; j <= 1; j++)
            is_equal = is_equal && sidlArrayElem2(table, i, j) == sign * (10 * i + j);
    return is_equal;
}

void fill_field(struct sidl_double__array *u)
{
    for (int i = sidlLower(u, 0); i <= sidlUpper(u, 0); i++)
        for (int j = sidlLower(u, 1); j <= sidlUpper(u, 1); j++)
            sidlArrayElem2(u, i, j) = 10 * i + j;
}

bool is_field(const struct sidl_double__array *u, int sign)
{
    bool is_equal = has_bounds(u, 1, 2, 5);
    for (int i = sidlLower(u, 0); i <= sidlUpper(u, 0); i++)
        for (int j = 2; j <= 5; j++)
            is_equal = is_equal && sidlArrayElem2(u, i, j) == sign * (10 * i + j);
    return is_equal;
}

struct stage_Record__data new_record(int k)
{
    return (struct stage_Record__data){
        .flag = k % 2,
        .count = (int64_t)k << 40,
        .z = {k, -k},
        .label = repeated('r', k),
        .mood = k % 2 ? stage_Mood_glad : stage_Mood_sour,
        .point = {k + 0.5, 'p'},
        .list = new_ints(-1, 0, INTS(k, k + 1)),
        .prop = stage_props_Prop_holding(k, OK),
    };
}

bool is_record(const struct stage_Record__data *record, int k)
{
    return record->flag == k % 2 && record->count == (int64_t)k << 40 && record->z.real == k &&
           record->z.imaginary == -k && record->label && take_text(repeated('r', k), record->label) &&
           record->mood == (k % 2 ? stage_Mood_glad : stage_Mood_sour) && record->point.x == k + 0.5 &&
           record->point.tag == 'p' && are_ints(record->list, -1, 0, INTS(k, k + 1)) &&
           stage_props_Prop_getValue(record->prop, OK) == k;
}

#define IS_SAME_NUMBER(a, b) ((a) == (b))
#define IS_SAME_COMPLEX(a, b) ((a).real == (b).real && (a).imaginary == (b).imaginary)
#define IS_SAME_POINT(a, b) ((a).x == (b).x && (a).tag == (b).tag)
#define DEFINE_SAMPLES(name, type, IS_SAME, ...)                                                             \
    type sample_##name(enum sample which)                                                                    \
    {                                                                                                        \
        return (type[]){__VA_ARGS__}[which];                                                                 \
    }                                                                                                        \
    bool is_##name(type value, enum sample which)                                                            \
    {                                                                                                        \
        return IS_SAME(value, sample_##name(which));                                                         \
    }
DEFINE_SAMPLES(Bool, sidl_bool, IS_SAME_NUMBER, true, false)
DEFINE_SAMPLES(Char, char, IS_SAME_NUMBER, '~', ' ')
DEFINE_SAMPLES(Int, int32_t, IS_SAME_NUMBER, INT32_MAX, INT32_MIN)
DEFINE_SAMPLES(Long, int64_t, IS_SAME_NUMBER, INT64_MAX, INT64_MIN)
DEFINE_SAMPLES(Float, float, IS_SAME_NUMBER, FLT_MAX, -FLT_MIN)
DEFINE_SAMPLES(Double, double, IS_SAME_NUMBER, DBL_MAX, -DBL_MIN)
DEFINE_SAMPLES(Fcomplex, struct sidl_fcomplex, IS_SAME_COMPLEX, {FLT_MAX, -FLT_MIN}, {-1.5F, 2.5F})
DEFINE_SAMPLES(Dcomplex, struct sidl_dcomplex, IS_SAME_COMPLEX, {DBL_MAX, -DBL_MIN}, {-1.5, 2.5})
DEFINE_SAMPLES(Opaque, void *, IS_SAME_NUMBER, (void *)0x10000000008, NULL)
DEFINE_SAMPLES(Mood, enum stage_Mood__enum, IS_SAME_NUMBER, stage_Mood_sour, stage_Mood_glad)
DEFINE_SAMPLES(Point, struct stage_Point__data, IS_SAME_POINT, {0.25, 'x'}, {-8, 'y'})

char *sample_String(enum sample which)
{
    return sidl_String_strdup(which == X ? " two words" : "");
}

bool is_String(char *value, enum sample which)
{
    return value && take_text(sample_String(which), value);
}

stage_props_Prop sample_Prop(enum sample which)
{
    return stage_props_Prop_holding(which == X ? 1 : 2, OK);
}

bool is_Prop(stage_props_Prop value, enum sample which)
{
    return value && stage_props_Prop_getValue(value, OK) == (which == X ? 1 : 2);
}

#define DEFINE_PAIRS(name, type, prefix, drop)                                                               \
    void fill_pair_##name(struct prefix##__array *pair, enum sample first)                                   \
    {                                                                                                        \
        for (int i = 0; i < 2; i++) {                                                                        \
            type value = sample_##name(i ? !first : first);                                                  \
            prefix##__array_set1(pair, sidlLower(pair, 0) + i, value);                                       \
            drop(value);                                                                                     \
        }                                                                                                    \
    }                                                                                                        \
    struct prefix##__array *new_pair_##name(int lower, enum sample first)                                    \
    {                                                                                                        \
        struct prefix##__array *pair = prefix##__array_createCol(1, &lower, INTS(lower + 1));                \
        fill_pair_##name(pair, first);                                                                       \
        return pair;                                                                                         \
    }                                                                                                        \
    bool is_pair_##name(const struct prefix##__array *pair, int lower, enum sample first)                    \
    {                                                                                                        \
        bool is_equal = has_bounds(pair, 0, lower, lower + 1);                                               \
        for (int i = 0; i < 2 && is_equal; i++) {                                                            \
            type value = prefix##__array_get1(pair, lower + i);                                              \
            is_equal = is_##name(value, i ? !first : first);                                                 \
            drop(value);                                                                                     \
        }                                                                                                    \
        return is_equal;                                                                                     \
    }
ELEMENT_TYPES(DEFINE_PAIRS)
