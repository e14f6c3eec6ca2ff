/* Writes one value into the elements of a receiver's array that no piece fills. */
#include "redistrib/copy/fill.h"

#include <float.h>
#include <math.h>
#include <string.h>

void redist_spread(const struct redist_piece *piece, const struct redist_view *view, const void *value)
{
    enum { CHUNK_BYTES = 8192 };
    unsigned char chunk[CHUNK_BYTES];
    const size_t size = view->element_size;
    const int64_t most = redist_min(piece->elements, (int64_t)(sizeof chunk / size));
    for (int64_t k = 0; k < most; k++)
        memcpy(chunk + (size_t)k * size, value, size);
    for (int64_t start = 0; start < piece->elements; start += most)
        redist_unpack(piece, view, REDIST_FIRST_FASTEST, start, redist_min(most, piece->elements - start),
                      chunk);
}

bool redist_fill_fits(enum reduce_type type, double value)
{
    const double long_limit = -(double)INT64_MIN;
    if (type == REDUCE_FLOAT || type == REDUCE_FCOMPLEX)
        return !isfinite(value) || (value <= FLT_MAX && value >= -FLT_MAX);
    if (type == REDUCE_DOUBLE || type == REDUCE_DCOMPLEX)
        return true;
    if (!(value >= -long_limit && value < long_limit) || (double)(int64_t)value != value)
        return false;
    return type == REDUCE_BOOL   ? value == 0 || value == 1
           : type == REDUCE_CHAR ? value >= INT8_MIN && value <= UINT8_MAX
                                 : type == REDUCE_LONG || (value >= INT32_MIN && value <= INT32_MAX);
}

void redist_fill(const struct redist_plan *plan, enum reduce_type type, const struct redist_view *view,
                 bool is_new, bool is_tangent)
{
    const double fill = is_tangent ? 0 : plan->fill;
    union {
        double doubles[2];
        float floats[2];
        int64_t wide;
        int32_t narrow;
        unsigned char byte;
    } value = {{0, 0}};
    if (type == REDUCE_DOUBLE || type == REDUCE_DCOMPLEX)
        value.doubles[0] = fill;
    else if (type == REDUCE_FLOAT || type == REDUCE_FCOMPLEX)
        value.floats[0] = (float)fill;
    else if (type == REDUCE_LONG)
        value.wide = (int64_t)fill;
    else if (type == REDUCE_CHAR)
        value.byte = (unsigned char)(int)fill;
    else
        value.narrow = (int32_t)fill;
    redist_spread(is_new ? &plan->blanks : &plan->gaps, view, &value);
}
