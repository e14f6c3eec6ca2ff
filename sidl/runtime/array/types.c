/* The functions sidl_T__array_* of each basic type, as thin wrappers of the generic ones. */
#include "sidl/runtime/array/array.h"
#include "sidl/runtime/object/text.h"
#include "sidl_String.h"
#include "sidl_header.h"

struct sidl_string__array {
    struct sidl__array d_metadata;
    char **d_firstElement;
};

/* `get` and `set` with a vector, and with seven indices, take an array of any rank. */
enum { ANY_RANK = SIDL_MAX_ARRAY_DIMENSION };

/* How many elements lie between the first and the one at these indices; false if there is no such element. */
static bool locate(const struct sidl__array *array, int32_t rank, const int32_t indices[], ptrdiff_t *offset)
{
    if (!array || !indices || (rank != ANY_RANK && rank != array->d_dimen))
        return false;
    *offset = 0;
    for (int32_t dim = 0; dim < rank && dim < array->d_dimen; dim++) {
        if (indices[dim] < array->d_lower[dim] || indices[dim] > array->d_upper[dim])
            return false;
        *offset += SIDL_ARRAY_STEP(array, dim, indices[dim]);
    }
    return true;
}

static struct sidl__array *create_matrix(int32_t type, int32_t m, int32_t n, int ordering)
{
    if (m < 0 || n < 0)
        return NULL;
    return sidl_array_create(type, 2, (const int32_t[]){0, 0}, (const int32_t[]){m - 1, n - 1}, ordering);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */

#define DEFINE_MAKERS(X, E, DATA)                                                                            \
    struct X##__array *X##__array_createCol(int32_t dimen, const int32_t lower[], const int32_t upper[])     \
    {                                                                                                        \
        return (void *)sidl_array_create(X##_array, dimen, lower, upper, sidl_column_major_order);           \
    }                                                                                                        \
    struct X##__array *X##__array_createRow(int32_t dimen, const int32_t lower[], const int32_t upper[])     \
    {                                                                                                        \
        return (void *)sidl_array_create(X##_array, dimen, lower, upper, sidl_row_major_order);              \
    }                                                                                                        \
    struct X##__array *X##__array_create1d(int32_t length)                                                   \
    {                                                                                                        \
        return (void *)sidl_array_create_from(X##_array, length, NULL);                                      \
    }                                                                                                        \
    struct X##__array *X##__array_create1dInit(int32_t length, DATA data)                                    \
    {                                                                                                        \
        return (void *)sidl_array_create_from(X##_array, length, data);                                      \
    }                                                                                                        \
    struct X##__array *X##__array_create2dCol(int32_t m, int32_t n)                                          \
    {                                                                                                        \
        return (void *)create_matrix(X##_array, m, n, sidl_column_major_order);                              \
    }                                                                                                        \
    struct X##__array *X##__array_create2dRow(int32_t m, int32_t n)                                          \
    {                                                                                                        \
        return (void *)create_matrix(X##_array, m, n, sidl_row_major_order);                                 \
    }                                                                                                        \
    struct X##__array *X##__array_borrow(E *first, int32_t dimen, const int32_t lower[],                     \
                                         const int32_t upper[], const int32_t stride[])                      \
    {                                                                                                        \
        return (void *)sidl_array_borrow(X##_array, first, dimen, lower, upper, stride);                     \
    }                                                                                                        \
    void X##__array_init(DATA data, struct X##__array *storage, int32_t dimen, int32_t lower[],              \
                         int32_t upper[], int32_t stride[])                                                  \
    {                                                                                                        \
        sidl_array_init(X##_array, data, &storage->d_metadata, dimen, lower, upper, stride);                 \
    }

#define DEFINE_CONVERSIONS(X)                                                                                \
    struct X##__array *X##__array_cast(struct sidl__array *array)                                            \
    {                                                                                                        \
        return sidl__array_type(array) == X##_array ? (void *)array : NULL;                                  \
    }                                                                                                        \
    void X##__array_copy(const struct X##__array *from, struct X##__array *to)                               \
    {                                                                                                        \
        sidl_array_copy((const struct sidl__array *)from, sidl_array_cast(to));                              \
    }                                                                                                        \
    struct X##__array *X##__array_ensure(struct X##__array *array, int32_t dimen, int ordering)              \
    {                                                                                                        \
        return (void *)sidl_array_ensure(sidl_array_cast(array), dimen, ordering);                           \
    }                                                                                                        \
    struct X##__array *X##__array_slice(struct X##__array *array, int32_t dimen, const int32_t numElem[],    \
                                        const int32_t srcStart[], const int32_t srcStride[],                 \
                                        const int32_t newStart[])                                            \
    {                                                                                                        \
        return (void *)sidl_array_slice(sidl_array_cast(array), dimen, numElem, srcStart, srcStride,         \
                                        newStart);                                                           \
    }

/* LOAD(element) is what `get` gives, and STORE(address, value) what `set` does. */
#define DEFINE_ACCESS(X, E, IN, LOAD, STORE)                                                                 \
    static E X##_load(const struct X##__array *array, int32_t rank, const int32_t indices[])                 \
    {                                                                                                        \
        static E const nothing;                                                                              \
        ptrdiff_t offset;                                                                                    \
        if (!locate((const struct sidl__array *)array, rank, indices, &offset))                              \
            return nothing;                                                                                  \
        return LOAD(array->d_firstElement[offset]);                                                          \
    }                                                                                                        \
    static void X##_store(struct X##__array *array, int32_t rank, const int32_t indices[], IN value)         \
    {                                                                                                        \
        ptrdiff_t offset;                                                                                    \
        if (locate(sidl_array_cast(array), rank, indices, &offset))                                          \
            STORE(&array->d_firstElement[offset], value);                                                    \
    }                                                                                                        \
    E X##__array_get(const struct X##__array *array, const int32_t indices[])                                \
    {                                                                                                        \
        return X##_load(array, ANY_RANK, indices);                                                           \
    }                                                                                                        \
    void X##__array_set(struct X##__array *array, const int32_t indices[], IN value)                         \
    {                                                                                                        \
        X##_store(array, ANY_RANK, indices, value);                                                          \
    }                                                                                                        \
    SIDL_ARRAY_RANKS(DEFINE_RANK, X, IN, E)

#define DEFINE_RANK(X, IN, E, n, parameters, arguments)                                                      \
    E X##__array_get##n(const struct X##__array *array, SIDL_ARRAY_LIST parameters)                          \
    {                                                                                                        \
        return X##_load(array, n, (const int32_t[]){SIDL_ARRAY_LIST arguments});                             \
    }                                                                                                        \
    void X##__array_set##n(struct X##__array *array, SIDL_ARRAY_LIST parameters, IN value)                   \
    {                                                                                                        \
        X##_store(array, n, (const int32_t[]){SIDL_ARRAY_LIST arguments}, value);                            \
    }

#define DEFINE_ARRAY(X, E, IN, DATA, LOAD, STORE)                                                            \
    SIDL_ARRAY_DESCRIPTOR_API(extern, X)                                                                     \
    DEFINE_MAKERS(X, E, DATA)                                                                                \
    DEFINE_CONVERSIONS(X)                                                                                    \
    DEFINE_ACCESS(X, E, IN, LOAD, STORE)

#define DEFINE_OPEN_ARRAY(X, E, LOAD, STORE)                                                                 \
    DEFINE_ARRAY(X, E, E, E const *, LOAD, STORE)                                                            \
    E *X##__array_first(const struct X##__array *array)                                                      \
    {                                                                                                        \
        return array ? array->d_firstElement : NULL;                                                         \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

#define AS_IT_IS(element) (element)
#define ASSIGN(address, value) (*(address) = (value))

DEFINE_OPEN_ARRAY(sidl_bool, sidl_bool, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_char, char, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_dcomplex, struct sidl_dcomplex, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_double, double, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_fcomplex, struct sidl_fcomplex, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_float, float, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_int, int32_t, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_long, int64_t, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_opaque, void *, AS_IT_IS, ASSIGN)
DEFINE_OPEN_ARRAY(sidl_interface, struct sidl_BaseInterface__object *, sidl_retain, sidl_array_store_object)
DEFINE_ARRAY(sidl_string, char *, const char *, const void *, sidl_String_strdup, sidl_store_text)
