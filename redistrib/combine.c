/* Fills a receiver's array from pieces that overlap, in the order of the givers' ranks. */
#include "redistrib/piece.h"

#include <stdlib.h>
#include <string.h>

/* Merges an offered element into the array's. True if it was chosen in place of what was there. */
typedef bool merger(char *element, const char *offer, enum redist_combination how);

/* Integers add as unsigned ones, which wrap. A NaN wins a comparison, whichever rank offers it. */
#define DEFINE_MERGER(name, type, sum_type, is_nan)                                                          \
    static bool name(char *element, const char *offer, enum redist_combination how)                          \
    {                                                                                                        \
        type held;                                                                                           \
        type offered;                                                                                        \
        memcpy(&held, element, sizeof held);                                                                 \
        memcpy(&offered, offer, sizeof offered);                                                             \
        if (how == REDIST_SUM)                                                                               \
            offered = (type)((sum_type)held + (sum_type)offered);                                            \
        else if (is_nan(held) || (how == REDIST_MIN ? offered >= held : offered <= held))                    \
            return false;                                                                                    \
        memcpy(element, &offered, sizeof offered);                                                           \
        return true;                                                                                         \
    }

#define NEVER(value) false
DEFINE_MERGER(merge_char, unsigned char, unsigned, NEVER)
DEFINE_MERGER(merge_int, int32_t, uint32_t, NEVER)
DEFINE_MERGER(merge_long, int64_t, uint64_t, NEVER)
DEFINE_MERGER(merge_float, float, float, __builtin_isnan)
DEFINE_MERGER(merge_double, double, double, __builtin_isnan)

static bool merge_bool(char *element, const char *offer, enum redist_combination how)
{
    return merge_int(element, offer, how == REDIST_SUM ? REDIST_MAX : how);
}

static bool merge_fcomplex(char *element, const char *offer, enum redist_combination how)
{
    merge_float(element, offer, how);
    return merge_float(element + sizeof(float), offer + sizeof(float), how);
}

static bool merge_dcomplex(char *element, const char *offer, enum redist_combination how)
{
    merge_double(element, offer, how);
    return merge_double(element + sizeof(double), offer + sizeof(double), how);
}

/* The things that an element is found in. Each has a stride for each dimension. */
enum { VALUE, TANGENT, MARK, IN_ARRAYS, PACKED_VALUE = IN_ARRAYS, PACKED_TANGENT, PLACES };

struct merging {
    merger *merge;
    enum redist_combination how;
    size_t size;
    char *values, *tangents;
    unsigned char *filled; /* a bit for each element of the array */
    int64_t strides[PLACES][REDIST_MAX_DIMS];
    /* The piece at hand. */
    const struct redist_piece *piece;
    const char *packed_values, *packed_tangents;
    int32_t inner, outward; /* its fastest dimension, and the step from there to slower ones */
};

static void merge_element(const struct merging *merging, const int64_t at[PLACES])
{
    unsigned char *byte = &merging->filled[at[MARK] / 8];
    unsigned char bit = (unsigned char)(1U << at[MARK] % 8);
    char *value = merging->values + at[VALUE];
    const char *offer = merging->packed_values + at[PACKED_VALUE];
    bool is_first = !(*byte & bit);
    *byte |= bit;
    if (is_first)
        memcpy(value, offer, merging->size);
    else if (merging->how == REDIST_FIRST || !merging->merge(value, offer, merging->how))
        return;
    if (!merging->tangents)
        return;
    if (is_first || merging->how != REDIST_SUM)
        memcpy(merging->tangents + at[TANGENT], merging->packed_tangents + at[PACKED_TANGENT], merging->size);
    else
        merging->merge(merging->tangents + at[TANGENT], merging->packed_tangents + at[PACKED_TANGENT],
                       REDIST_SUM);
}

static void merge_along(const struct merging *merging, int32_t dim, const int64_t from[PLACES])
{
    enum { BATCH = 256 };
    const struct redist_track *track = merging->piece->tracks[dim];
    int64_t positions[BATCH];
    for (int64_t k = 0; k < track->count; k++) {
        if (k % BATCH == 0)
            redist_track_expand(track, k, redist_min(BATCH, track->count - k), 1, positions);
        int64_t at[PLACES];
        for (int place = 0; place < PLACES; place++)
            at[place] =
                from[place] + (place < IN_ARRAYS ? positions[k % BATCH] : k) * merging->strides[place][dim];
        if (dim == merging->inner)
            merge_element(merging, at);
        else
            merge_along(merging, dim - merging->outward, at);
    }
}

static void set_packed_strides(struct merging *merging, int place, enum redist_order order)
{
    const struct redist_piece *piece = merging->piece;
    int64_t stride = (int64_t)merging->size;
    for (int32_t i = 0; i < piece->dims; i++) {
        int32_t dim = order == REDIST_LAST_FASTEST ? piece->dims - 1 - i : i;
        merging->strides[place][dim] = stride;
        stride *= piece->tracks[dim]->count;
    }
}

static void merge_piece(struct merging *merging, size_t index, const struct redist_gathered *values,
                        const struct redist_gathered *tangents)
{
    int32_t last = merging->piece->dims - 1;
    merging->packed_values = values->pieces[index];
    set_packed_strides(merging, PACKED_VALUE, values->orders[index]);
    if (tangents) {
        merging->packed_tangents = tangents->pieces[index];
        set_packed_strides(merging, PACKED_TANGENT, tangents->orders[index]);
    }
    bool reversed = values->orders[index] == REDIST_LAST_FASTEST;
    merging->inner = reversed ? last : 0;
    merging->outward = reversed ? -1 : 1;
    merge_along(merging, last - merging->inner, (int64_t[PLACES]){0});
}

bool redist_combine(const struct redist_plan *plan, enum redist_number number,
                    const struct redist_gathered *values, const struct redist_gathered *tangents,
                    struct redist_error *error)
{
    static merger *const mergers[] = {merge_bool,  merge_char,   merge_int,      merge_long,
                                      merge_float, merge_double, merge_fcomplex, merge_dcomplex};
    if (number >= REDIST_FCOMPLEX && plan->combination >= REDIST_MIN)
        return redist_refuse(error, "complex numbers have no min or max. Give setCombine first or sum.");
    if (plan->piece_count == 0)
        return true;
    struct merging merging = {.merge = mergers[number],
                              .how = plan->combination == REDIST_REFUSE ? REDIST_FIRST : plan->combination,
                              .size = values->view.element_size,
                              .values = values->view.first,
                              .tangents = tangents ? tangents->view.first : NULL};
    int64_t elements = 1;
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        merging.strides[VALUE][dim] = values->view.stride[dim] * (int64_t)merging.size;
        merging.strides[TANGENT][dim] = tangents ? tangents->view.stride[dim] * (int64_t)merging.size : 0;
        merging.strides[MARK][dim] = elements;
        elements *= plan->lengths[dim];
    }
    merging.filled = calloc((size_t)elements / 8 + 1, 1);
    if (!merging.filled)
        return redist_no_memory(error);
    for (size_t i = 0; i < plan->piece_count; i++) {
        merging.piece = &plan->pieces[i];
        merge_piece(&merging, i, values, tangents);
    }
    free(merging.filled);
    return true;
}
