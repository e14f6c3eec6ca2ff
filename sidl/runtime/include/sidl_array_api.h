/* The functions of a typed array, as macros that declare them for a basic type or derive them for any other.
 */
#ifndef included_sidl_array_api_h
#define included_sidl_array_api_h

#include "sidlArray.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */

/* ROW(..., n, parameters, arguments) for the indices of each rank. */
#define SIDL_ARRAY_RANKS(ROW, X, B, E)                                                                       \
    ROW(X, B, E, 1, (int32_t i1), (i1))                                                                      \
    ROW(X, B, E, 2, (int32_t i1, int32_t i2), (i1, i2))                                                      \
    ROW(X, B, E, 3, (int32_t i1, int32_t i2, int32_t i3), (i1, i2, i3))                                      \
    ROW(X, B, E, 4, (int32_t i1, int32_t i2, int32_t i3, int32_t i4), (i1, i2, i3, i4))                      \
    ROW(X, B, E, 5, (int32_t i1, int32_t i2, int32_t i3, int32_t i4, int32_t i5), (i1, i2, i3, i4, i5))      \
    ROW(X, B, E, 6, (int32_t i1, int32_t i2, int32_t i3, int32_t i4, int32_t i5, int32_t i6),                \
        (i1, i2, i3, i4, i5, i6))                                                                            \
    ROW(X, B, E, 7, (int32_t i1, int32_t i2, int32_t i3, int32_t i4, int32_t i5, int32_t i6, int32_t i7),    \
        (i1, i2, i3, i4, i5, i6, i7))
#define SIDL_ARRAY_LIST(...) __VA_ARGS__

/* The functions that only read or count the descriptor, for the array of any type X. */
#define SIDL_ARRAY_DESCRIPTOR_API(LINKAGE, X)                                                                \
    LINKAGE void X##__array_addRef(struct X##__array *array)                                                 \
    {                                                                                                        \
        sidl__array_addRef((struct sidl__array *)array);                                                     \
    }                                                                                                        \
    LINKAGE void X##__array_deleteRef(struct X##__array *array)                                              \
    {                                                                                                        \
        sidl__array_deleteRef((struct sidl__array *)array);                                                  \
    }                                                                                                        \
    LINKAGE struct X##__array *X##__array_smartCopy(struct X##__array *array)                                \
    {                                                                                                        \
        return (struct X##__array *)sidl__array_smartCopy((struct sidl__array *)array);                      \
    }                                                                                                        \
    LINKAGE int32_t X##__array_dimen(const struct X##__array *array)                                         \
    {                                                                                                        \
        return sidl__array_dimen((const struct sidl__array *)array);                                         \
    }                                                                                                        \
    SIDL_ARRAY_PER_DIMENSION(LINKAGE, X, lower)                                                              \
    SIDL_ARRAY_PER_DIMENSION(LINKAGE, X, upper)                                                              \
    SIDL_ARRAY_PER_DIMENSION(LINKAGE, X, length)                                                             \
    SIDL_ARRAY_PER_DIMENSION(LINKAGE, X, stride)                                                             \
    SIDL_ARRAY_ORDER_TEST(LINKAGE, X, isColumnOrder)                                                         \
    SIDL_ARRAY_ORDER_TEST(LINKAGE, X, isRowOrder)
#define SIDL_ARRAY_PER_DIMENSION(LINKAGE, X, name)                                                           \
    LINKAGE int32_t X##__array_##name(const struct X##__array *array, int32_t dim)                           \
    {                                                                                                        \
        return sidl__array_##name((const struct sidl__array *)array, dim);                                   \
    }
#define SIDL_ARRAY_ORDER_TEST(LINKAGE, X, name)                                                              \
    LINKAGE sidl_bool X##__array_##name(const struct X##__array *array)                                      \
    {                                                                                                        \
        return sidl__array_##name((const struct sidl__array *)array);                                        \
    }

/* Declares the library's functions for a basic type X. `get` gives an E, `set` takes an IN, and create1dInit
 * takes a DATA. */
#define SIDL_ARRAY_DECLARE(X, E, IN, DATA)                                                                   \
    struct X##__array *X##__array_createCol(int32_t dimen, const int32_t lower[], const int32_t upper[]);    \
    struct X##__array *X##__array_createRow(int32_t dimen, const int32_t lower[], const int32_t upper[]);    \
    struct X##__array *X##__array_create1d(int32_t length);                                                  \
    struct X##__array *X##__array_create1dInit(int32_t length, DATA data);                                   \
    struct X##__array *X##__array_create2dCol(int32_t m, int32_t n);                                         \
    struct X##__array *X##__array_create2dRow(int32_t m, int32_t n);                                         \
    struct X##__array *X##__array_borrow(E *first, int32_t dimen, const int32_t lower[],                     \
                                         const int32_t upper[], const int32_t stride[]);                     \
    void X##__array_init(DATA data, struct X##__array *storage, int32_t dimen, int32_t lower[],              \
                         int32_t upper[], int32_t stride[]);                                                 \
    struct X##__array *X##__array_cast(struct sidl__array *array);                                           \
    void X##__array_addRef(struct X##__array *array);                                                        \
    void X##__array_deleteRef(struct X##__array *array);                                                     \
    struct X##__array *X##__array_smartCopy(struct X##__array *array);                                       \
    int32_t X##__array_dimen(const struct X##__array *array);                                                \
    int32_t X##__array_lower(const struct X##__array *array, int32_t dim);                                   \
    int32_t X##__array_upper(const struct X##__array *array, int32_t dim);                                   \
    int32_t X##__array_length(const struct X##__array *array, int32_t dim);                                  \
    int32_t X##__array_stride(const struct X##__array *array, int32_t dim);                                  \
    sidl_bool X##__array_isColumnOrder(const struct X##__array *array);                                      \
    sidl_bool X##__array_isRowOrder(const struct X##__array *array);                                         \
    void X##__array_copy(const struct X##__array *from, struct X##__array *to);                              \
    struct X##__array *X##__array_ensure(struct X##__array *array, int32_t dimen, int ordering);             \
    struct X##__array *X##__array_slice(struct X##__array *array, int32_t dimen, const int32_t numElem[],    \
                                        const int32_t srcStart[], const int32_t srcStride[],                 \
                                        const int32_t newStart[]);                                           \
    SIDL_ARRAY_RANKS(SIDL_ARRAY_DECLARE_ACCESS, X, IN, E)                                                    \
    SIDL_ARRAY_DECLARE_ACCESS(X, IN, E, , (const int32_t indices[]), (indices))
#define SIDL_ARRAY_DECLARE_ACCESS(X, IN, E, n, parameters, arguments)                                        \
    E X##__array_get##n(const struct X##__array *array, SIDL_ARRAY_LIST parameters);                         \
    void X##__array_set##n(struct X##__array *array, SIDL_ARRAY_LIST parameters, IN value);

/* The same for a type whose elements users may reach directly. */
#define SIDL_ARRAY_DECLARE_OPEN(X, E)                                                                        \
    struct X##__array {                                                                                      \
        struct sidl__array d_metadata;                                                                       \
        E *d_firstElement;                                                                                   \
    };                                                                                                       \
    SIDL_ARRAY_DECLARE(X, E, E, E const *)                                                                   \
    E *X##__array_first(const struct X##__array *array);

/* Derives the functions of X from those of the basic type B. Elements are given as E and stored as S. */
#define SIDL_ARRAY_DERIVE(X, B, E, S)                                                                        \
    struct X##__array;                                                                                       \
    SIDL_ARRAY_DESCRIPTOR_API(SIDL_ARRAY_INLINE, X)                                                          \
    SIDL_ARRAY_MAKER(X, B, createCol, (int32_t dimen, const int32_t lower[], const int32_t upper[]),         \
                     (dimen, lower, upper))                                                                  \
    SIDL_ARRAY_MAKER(X, B, createRow, (int32_t dimen, const int32_t lower[], const int32_t upper[]),         \
                     (dimen, lower, upper))                                                                  \
    SIDL_ARRAY_MAKER(X, B, create1d, (int32_t length), (length))                                             \
    SIDL_ARRAY_MAKER(X, B, create1dInit, (int32_t length, S const *data),                                    \
                     (length, (B##__stored const *)data))                                                    \
    SIDL_ARRAY_MAKER(X, B, create2dCol, (int32_t m, int32_t n), (m, n))                                      \
    SIDL_ARRAY_MAKER(X, B, create2dRow, (int32_t m, int32_t n), (m, n))                                      \
    SIDL_ARRAY_MAKER(                                                                                        \
        X, B, borrow,                                                                                        \
        (S * first, int32_t dimen, const int32_t lower[], const int32_t upper[], const int32_t stride[]),    \
        ((B##__stored *)first, dimen, lower, upper, stride))                                                 \
    SIDL_ARRAY_MAKER(X, B, ensure, (struct X##__array * array, int32_t dimen, int ordering),                 \
                     ((struct B##__array *)array, dimen, ordering))                                          \
    SIDL_ARRAY_MAKER(X, B, slice,                                                                            \
                     (struct X##__array * array, int32_t dimen, const int32_t numElem[],                     \
                      const int32_t srcStart[], const int32_t srcStride[], const int32_t newStart[]),        \
                     ((struct B##__array *)array, dimen, numElem, srcStart, srcStride, newStart))            \
    SIDL_ARRAY_INLINE void X##__array_copy(const struct X##__array *from, struct X##__array *to)             \
    {                                                                                                        \
        B##__array_copy((const struct B##__array *)from, (struct B##__array *)to);                           \
    }                                                                                                        \
    SIDL_ARRAY_RANKS(SIDL_ARRAY_DERIVE_ACCESS, X, B, E)                                                      \
    SIDL_ARRAY_DERIVE_ACCESS(X, B, E, , (const int32_t indices[]), (indices))
#define SIDL_ARRAY_INLINE static __inline__ __attribute__((unused))
#define SIDL_ARRAY_MAKER(X, B, name, parameters, arguments)                                                  \
    SIDL_ARRAY_INLINE struct X##__array *X##__array_##name parameters                                        \
    {                                                                                                        \
        return (struct X##__array *)B##__array_##name arguments;                                             \
    }
#define SIDL_ARRAY_DERIVE_ACCESS(X, B, E, n, parameters, arguments)                                          \
    SIDL_ARRAY_INLINE E X##__array_get##n(const struct X##__array *array, SIDL_ARRAY_LIST parameters)        \
    {                                                                                                        \
        return (E)B##__array_get##n((const struct B##__array *)array, SIDL_ARRAY_LIST arguments);            \
    }                                                                                                        \
    SIDL_ARRAY_INLINE void X##__array_set##n(struct X##__array *array, SIDL_ARRAY_LIST parameters, E value)  \
    {                                                                                                        \
        B##__array_set##n((struct B##__array *)array, SIDL_ARRAY_LIST arguments, (B##__stored)value);        \
    }

/* What a generated header says for a class or interface, and for an enum once that is defined. */
#define SIDL_OBJECT_ARRAY(X)                                                                                 \
    struct X##__object;                                                                                      \
    SIDL_ARRAY_DERIVE(X, sidl_interface, struct X##__object *, struct X##__object *)
#define SIDL_ENUM_ARRAY(X) SIDL_ARRAY_DERIVE(X, sidl_long, enum X##__enum, int64_t)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
