/* What the files of the encoder and the decoder share. docs/protocols.md has the format. */
#ifndef SIDL_RUNTIME_MARSHAL_CODEC_STATE_H
#define SIDL_RUNTIME_MARSHAL_CODEC_STATE_H

#include "sidl/runtime/array/array.h"
#include "sidl/runtime/marshal/codec.h"

/* How an element of a fixed size travels. */
static inline size_t codec_wire_size(int32_t type)
{
    return type == sidl_bool_array ? 1 : sidl_array_element_size(type);
}

static inline size_t codec_alignment(int32_t type)
{
    return codec_wire_size(type) / (type == sidl_dcomplex_array || type == sidl_fcomplex_array ? 2 : 1);
}

/* Visits the elements of an array in row or column order. */
struct codec_walk {
    const struct sidl__array *array;
    bool by_rows;
    size_t size;
    char *at;
    int32_t position[SIDL_MAX_ARRAY_DIMENSION];
};

static inline struct codec_walk codec_walk_of(const struct sidl__array *array, bool by_rows)
{
    return (struct codec_walk){
        array, by_rows, sidl_array_element_size(array->d_type), sidl_array_first(array), {0}};
}

static inline void *codec_walk_next(struct codec_walk *walk)
{
    void *element = walk->at;
    const struct sidl__array *array = walk->array;
    for (int32_t i = 0; i < array->d_dimen; i++) {
        const int32_t dim = walk->by_rows ? array->d_dimen - 1 - i : i;
        const ptrdiff_t step = (ptrdiff_t)array->d_stride[dim] * (ptrdiff_t)walk->size;
        if (++walk->position[dim] < sidlLength(array, dim)) {
            walk->at += step;
            break;
        }
        walk->at -= step * (walk->position[dim] - 1);
        walk->position[dim] = 0;
    }
    return element;
}

static inline bool codec_is_dense(const struct sidl__array *array, bool by_rows)
{
    return by_rows ? sidl__array_isRowOrder(array) : sidl__array_isColumnOrder(array);
}

/* Expands KIND(Name, C type, array type) for each type of a fixed size but bool and opaque. */
#define CODEC_NUMBERS(KIND)                                                                                  \
    KIND(Char, char, char)                                                                                   \
    KIND(Int, int32_t, int)                                                                                  \
    KIND(Long, int64_t, long)                                                                                \
    KIND(Float, float, float)                                                                                \
    KIND(Double, double, double)                                                                             \
    KIND(Fcomplex, struct sidl_fcomplex, fcomplex)                                                           \
    KIND(Dcomplex, struct sidl_dcomplex, dcomplex)

/* Expands ARRAY(Name, the tag of its struct, array type) for each type of array. */
#define CODEC_ARRAYS(ARRAY)                                                                                  \
    ARRAY(Bool, sidl_bool__array, bool)                                                                      \
    ARRAY(Char, sidl_char__array, char)                                                                      \
    ARRAY(Dcomplex, sidl_dcomplex__array, dcomplex)                                                          \
    ARRAY(Double, sidl_double__array, double)                                                                \
    ARRAY(Fcomplex, sidl_fcomplex__array, fcomplex)                                                          \
    ARRAY(Float, sidl_float__array, float)                                                                   \
    ARRAY(Int, sidl_int__array, int)                                                                         \
    ARRAY(Long, sidl_long__array, long)                                                                      \
    ARRAY(Opaque, sidl_opaque__array, opaque)                                                                \
    ARRAY(String, sidl_string__array, string)                                                                \
    ARRAY(Serializable, sidl_io_Serializable__array, interface)

#endif
