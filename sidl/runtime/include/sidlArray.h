/* What all arrays share: the descriptor, the functions that need no element type, and the access macros. */
#ifndef included_sidlArray_h
#define included_sidlArray_h

#include <stddef.h>

#include "sidlType.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define SIDL_MAX_ARRAY_DIMENSION 7

enum sidl_array_ordering { sidl_general_order = 0, sidl_column_major_order = 1, sidl_row_major_order = 2 };

enum sidl_array_type {
    sidl_undefined_array = 0,
    sidl_bool_array = 1,
    sidl_char_array = 2,
    sidl_dcomplex_array = 3,
    sidl_double_array = 4,
    sidl_fcomplex_array = 5,
    sidl_float_array = 6,
    sidl_int_array = 7,
    sidl_long_array = 8,
    sidl_opaque_array = 9,
    sidl_string_array = 10,
    sidl_interface_array = 11
};

/* The start of every typed array. Bounds are inclusive; strides count elements and may be negative. */
struct sidl__array {
    int32_t *d_lower;
    int32_t *d_upper;
    int32_t *d_stride;
    int32_t d_dimen;
    int32_t d_refcount;
    int32_t d_type;    /* private */
    int32_t d_storage; /* private */
};

/* The count is atomic. Both ignore NULL. */
void sidl__array_addRef(struct sidl__array *array);
void sidl__array_deleteRef(struct sidl__array *array);
/* A reference that is safe to keep: a dense copy of a borrowed array, otherwise the array itself. */
struct sidl__array *sidl__array_smartCopy(struct sidl__array *array);
/* For NULL or a dimension that the array lacks, these five give 0, 0, -1, 0 and -1. */
int32_t sidl__array_dimen(const struct sidl__array *array);
int32_t sidl__array_lower(const struct sidl__array *array, int32_t dim);
int32_t sidl__array_upper(const struct sidl__array *array, int32_t dim);
int32_t sidl__array_length(const struct sidl__array *array, int32_t dim);
int32_t sidl__array_stride(const struct sidl__array *array, int32_t dim);
/* True if the strides are exactly those of a dense array in that order. */
sidl_bool sidl__array_isColumnOrder(const struct sidl__array *array);
sidl_bool sidl__array_isRowOrder(const struct sidl__array *array);
/* An enum sidl_array_type; 0 for NULL. */
int32_t sidl__array_type(const struct sidl__array *array);

/* These take any array pointer, and check nothing. */
#define sidl_array_cast(a) ((struct sidl__array *)(a))
#define sidlArrayDim(a) (((const struct sidl__array *)(a))->d_dimen)
#define sidlLower(a, d) (((const struct sidl__array *)(a))->d_lower[d])
#define sidlUpper(a, d) (((const struct sidl__array *)(a))->d_upper[d])
#define sidlStride(a, d) (((const struct sidl__array *)(a))->d_stride[d])
#define sidlLength(a, d) (sidlUpper(a, d) - sidlLower(a, d) + 1)

/* An element's address, and the element as an lvalue. Offsets have 64 bits; nothing is checked. */
#define SIDL_ARRAY_STEP(a, d, i) ((ptrdiff_t)sidlStride(a, d) * ((ptrdiff_t)(i)-sidlLower(a, d)))
#define sidlArrayAddr1(a, i1) ((a)->d_firstElement + SIDL_ARRAY_STEP(a, 0, i1))
#define sidlArrayAddr2(a, i1, i2) (sidlArrayAddr1(a, i1) + SIDL_ARRAY_STEP(a, 1, i2))
#define sidlArrayAddr3(a, i1, i2, i3) (sidlArrayAddr2(a, i1, i2) + SIDL_ARRAY_STEP(a, 2, i3))
#define sidlArrayAddr4(a, i1, i2, i3, i4) (sidlArrayAddr3(a, i1, i2, i3) + SIDL_ARRAY_STEP(a, 3, i4))
#define sidlArrayAddr5(a, i1, i2, i3, i4, i5) (sidlArrayAddr4(a, i1, i2, i3, i4) + SIDL_ARRAY_STEP(a, 4, i5))
#define sidlArrayAddr6(a, i1, i2, i3, i4, i5, i6)                                                            \
    (sidlArrayAddr5(a, i1, i2, i3, i4, i5) + SIDL_ARRAY_STEP(a, 5, i6))
#define sidlArrayAddr7(a, i1, i2, i3, i4, i5, i6, i7)                                                        \
    (sidlArrayAddr6(a, i1, i2, i3, i4, i5, i6) + SIDL_ARRAY_STEP(a, 6, i7))
#define sidlArrayElem1(a, i1) (*sidlArrayAddr1(a, i1))
#define sidlArrayElem2(a, i1, i2) (*sidlArrayAddr2(a, i1, i2))
#define sidlArrayElem3(a, i1, i2, i3) (*sidlArrayAddr3(a, i1, i2, i3))
#define sidlArrayElem4(a, i1, i2, i3, i4) (*sidlArrayAddr4(a, i1, i2, i3, i4))
#define sidlArrayElem5(a, i1, i2, i3, i4, i5) (*sidlArrayAddr5(a, i1, i2, i3, i4, i5))
#define sidlArrayElem6(a, i1, i2, i3, i4, i5, i6) (*sidlArrayAddr6(a, i1, i2, i3, i4, i5, i6))
#define sidlArrayElem7(a, i1, i2, i3, i4, i5, i6, i7) (*sidlArrayAddr7(a, i1, i2, i3, i4, i5, i6, i7))

/* The same for a raw array: column-major, from 0, with the lengths of all dimensions but the last. */
#define RarrayAddr1(p, i1) ((p) + (i1))
#define RarrayAddr2(p, i1, i2, n1) (RarrayAddr1(p, i1) + (ptrdiff_t)(i2) * (ptrdiff_t)(n1))
#define RarrayAddr3(p, i1, i2, i3, n1, n2)                                                                   \
    (RarrayAddr2(p, i1, i2, n1) + (ptrdiff_t)(i3) * (ptrdiff_t)(n1) * (ptrdiff_t)(n2))
#define RarrayAddr4(p, i1, i2, i3, i4, n1, n2, n3)                                                           \
    (RarrayAddr3(p, i1, i2, i3, n1, n2) +                                                                    \
     (ptrdiff_t)(i4) * (ptrdiff_t)(n1) * (ptrdiff_t)(n2) * (ptrdiff_t)(n3))
#define RarrayAddr5(p, i1, i2, i3, i4, i5, n1, n2, n3, n4)                                                   \
    (RarrayAddr4(p, i1, i2, i3, i4, n1, n2, n3) +                                                            \
     (ptrdiff_t)(i5) * (ptrdiff_t)(n1) * (ptrdiff_t)(n2) * (ptrdiff_t)(n3) * (ptrdiff_t)(n4))
#define RarrayAddr6(p, i1, i2, i3, i4, i5, i6, n1, n2, n3, n4, n5)                                           \
    (RarrayAddr5(p, i1, i2, i3, i4, i5, n1, n2, n3, n4) + (ptrdiff_t)(i6) * (ptrdiff_t)(n1) *                \
                                                              (ptrdiff_t)(n2) * (ptrdiff_t)(n3) *            \
                                                              (ptrdiff_t)(n4) * (ptrdiff_t)(n5))
#define RarrayAddr7(p, i1, i2, i3, i4, i5, i6, i7, n1, n2, n3, n4, n5, n6)                                   \
    (RarrayAddr6(p, i1, i2, i3, i4, i5, i6, n1, n2, n3, n4, n5) +                                            \
     (ptrdiff_t)(i7) * (ptrdiff_t)(n1) * (ptrdiff_t)(n2) * (ptrdiff_t)(n3) * (ptrdiff_t)(n4) *               \
         (ptrdiff_t)(n5) * (ptrdiff_t)(n6))
#define RarrayElem1(p, i1) (*RarrayAddr1(p, i1))
#define RarrayElem2(p, i1, i2, n1) (*RarrayAddr2(p, i1, i2, n1))
#define RarrayElem3(p, i1, i2, i3, n1, n2) (*RarrayAddr3(p, i1, i2, i3, n1, n2))
#define RarrayElem4(p, i1, i2, i3, i4, n1, n2, n3) (*RarrayAddr4(p, i1, i2, i3, i4, n1, n2, n3))
#define RarrayElem5(p, i1, i2, i3, i4, i5, n1, n2, n3, n4)                                                   \
    (*RarrayAddr5(p, i1, i2, i3, i4, i5, n1, n2, n3, n4))
#define RarrayElem6(p, i1, i2, i3, i4, i5, i6, n1, n2, n3, n4, n5)                                           \
    (*RarrayAddr6(p, i1, i2, i3, i4, i5, i6, n1, n2, n3, n4, n5))
#define RarrayElem7(p, i1, i2, i3, i4, i5, i6, i7, n1, n2, n3, n4, n5, n6)                                   \
    (*RarrayAddr7(p, i1, i2, i3, i4, i5, i6, i7, n1, n2, n3, n4, n5, n6))

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
