/* Fills a receiver's array from pieces that overlap, in the order of the givers' ranks and positions. */
#include "redistrib/plan/piece.h"

#include <stdlib.h>
#include <string.h>

/* The things that an element is found in. Each has a stride for each dimension. */
enum { VALUE, TANGENT, MARK, IN_ARRAYS, PACKED_VALUE = IN_ARRAYS, PACKED_TANGENT, PLACES };

struct merging {
    enum reduce_type type;
    reduce_kernel *kernel; /* NULL if the first giver's element stays */
    struct reduce_overflow *overflow;
    size_t size;
    char *values, *tangents;
    /* A bit for each element of the array. The second are the repeats of the piece at hand; NULL if the plan
     * has none. */
    unsigned char *filled, *deferred;
    int64_t strides[PLACES][REDIST_MAX_DIMS];
    const int64_t *lengths;
    /* The block at hand. */
    const struct redist_track *tracks;
    struct redist_dims fold;
    const char *packed_values, *packed_tangents;
    int32_t inner, outward; /* its fastest dimension, and the step from there to slower ones */
};

static void merge_element(const struct merging *merging, const int64_t at[PLACES])
{
    unsigned char *byte = &merging->filled[at[MARK] / 8];
    unsigned char bit = (unsigned char)(1U << at[MARK] % 8);
    struct reduce_row held = {merging->values + at[VALUE], NULL};
    struct reduce_row offered = {(void *)(merging->packed_values + at[PACKED_VALUE]), NULL};
    if (merging->tangents) {
        held.tangents = merging->tangents + at[TANGENT];
        offered.tangents = (void *)(merging->packed_tangents + at[PACKED_TANGENT]);
    }
    if (!(*byte & bit)) {
        *byte |= bit;
        memcpy(held.values, offered.values, merging->size);
        if (merging->tangents)
            memcpy(held.tangents, offered.tangents, merging->size);
    } else if (merging->kernel) {
        merging->kernel(held, offered, 1, merging->overflow, (size_t)at[MARK]);
    }
}

static void merge_along(const struct merging *merging, int32_t dim, const int64_t from[PLACES])
{
    enum { BATCH = 256 };
    const struct redist_track *track = &merging->tracks[dim];
    const struct redist_dims fold = {
        dim, dim == merging->fold.first && merging->fold.end > dim ? merging->fold.end : dim + 1};
    int64_t positions[BATCH];
    for (int64_t k = 0; k < track->count; k++) {
        if (k % BATCH == 0)
            redist_track_expand(track, k, redist_min(BATCH, track->count - k), positions);
        const int64_t position = positions[k % BATCH];
        int64_t at[PLACES];
        for (int place = 0; place < IN_ARRAYS; place++)
            at[place] =
                from[place] + redist_unfold(merging->lengths, fold, merging->strides[place], position);
        for (int place = IN_ARRAYS; place < PLACES; place++)
            at[place] = from[place] + k * merging->strides[place][dim];
        if (dim != merging->inner)
            merge_along(merging, dim - merging->outward, at);
        else if (!merging->deferred || !(merging->deferred[at[MARK] / 8] & 1U << at[MARK] % 8))
            merge_element(merging, at);
    }
}

static void set_packed_strides(struct merging *merging, int32_t dims, int place, enum redist_order order)
{
    int64_t stride = (int64_t)merging->size;
    for (int32_t i = 0; i < dims; i++) {
        int32_t dim = order == REDIST_LAST_FASTEST ? dims - 1 - i : i;
        merging->strides[place][dim] = stride;
        stride *= merging->tracks[dim].count;
    }
}

static void defer_repeats(const struct merging *merging, const struct redist_piece *piece)
{
    for (size_t i = 0; i < piece->repeat_count; i++) {
        const uint64_t element = piece->plan->repeats[piece->first_repeat + i].element;
        merging->deferred[element / 8] |= (unsigned char)(1U << element % 8);
    }
}

/* `orders` are those of the packed values and tangents. */
static void merge_repeats(const struct merging *merging, const struct redist_piece *piece,
                          const enum redist_order orders[2])
{
    const struct redist_dims all = {0, piece->plan->dims};
    for (size_t i = 0; i < piece->repeat_count; i++) {
        const struct redist_repeat *repeat = &piece->plan->repeats[piece->first_repeat + i];
        int64_t at[PLACES];
        for (int place = 0; place < IN_ARRAYS; place++)
            at[place] =
                redist_unfold(merging->lengths, all, merging->strides[place], (int64_t)repeat->element);
        for (int place = IN_ARRAYS; place < PLACES; place++)
            at[place] =
                (int64_t)(repeat->packed[orders[place - IN_ARRAYS] == REDIST_LAST_FASTEST] * merging->size);
        merge_element(merging, at);
        merging->deferred[repeat->element / 8] = 0;
    }
}

static void merge_piece(struct merging *merging, const struct redist_plan *plan, size_t index,
                        const struct redist_gathered *values, const struct redist_gathered *tangents)
{
    const struct redist_piece *piece = &plan->pieces[index];
    const int32_t last = plan->dims - 1;
    const bool reversed = values->orders[index] == REDIST_LAST_FASTEST;
    merging->inner = reversed ? last : 0;
    merging->outward = reversed ? -1 : 1;
    merging->packed_values = values->pieces[index];
    merging->packed_tangents = tangents ? tangents->pieces[index] : NULL;
    defer_repeats(merging, piece);
    for (size_t number = 0; number < piece->block_count; number++) {
        const struct redist_block *block = redist_piece_block(piece, number);
        const int64_t start = block->before * (int64_t)merging->size;
        merging->tracks = redist_piece_tracks(piece, number);
        merging->fold = block->fold;
        set_packed_strides(merging, plan->dims, PACKED_VALUE, values->orders[index]);
        if (tangents)
            set_packed_strides(merging, plan->dims, PACKED_TANGENT, tangents->orders[index]);
        merge_along(merging, last - merging->inner,
                    (int64_t[PLACES]){[PACKED_VALUE] = start, [PACKED_TANGENT] = start});
    }
    merge_repeats(
        merging, piece,
        (enum redist_order[]){values->orders[index], (tangents ? tangents : values)->orders[index]});
}

static bool check_sums(const struct redist_plan *plan, const struct merging *merging,
                       struct redist_error *error)
{
    size_t element;
    if (!reduce_overflow_find(merging->overflow, &element))
        return true;
    if (merging->overflow->failed)
        return redist_no_memory(error);
    int64_t position[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < plan->dims; dim++)
        position[dim] = (int64_t)element / merging->strides[MARK][dim] % plan->lengths[dim];
    return redist_refuse(
        error,
        "the sum that setCombine makes at position (%s) of the receiver's array overflows %s. "
        "Use %s elements.",
        redist_join(position, plan->dims, ", ").text, reduce_type_phrase(merging->type),
        reduce_wider_types(merging->type));
}

bool redist_combine(const struct redist_plan *plan, enum reduce_type type,
                    const struct redist_gathered *values, const struct redist_gathered *tangents,
                    struct redist_error *error)
{
    static const enum reduce_op ops[] = {
        [REDIST_SUM] = REDUCE_SUM, [REDIST_MIN] = REDUCE_MIN, [REDIST_MAX] = REDUCE_MAX};
    reduce_kernel *kernel = reduce_kernel_for(ops[plan->combination], type);
    if (!kernel && plan->combination >= REDIST_MIN)
        return redist_refuse(error, "complex numbers have no min or max. Give setCombine first or sum.");
    if (plan->piece_count == 0)
        return true;
    struct reduce_overflow overflow = {0};
    struct merging merging = {.type = type,
                              .kernel = kernel,
                              .overflow = &overflow,
                              .size = values->view.element_size,
                              .lengths = plan->lengths,
                              .values = values->view.first,
                              .tangents = tangents ? tangents->view.first : NULL};
    int64_t elements = 1;
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        merging.strides[VALUE][dim] = values->view.stride[dim] * (int64_t)merging.size;
        merging.strides[TANGENT][dim] = tangents ? tangents->view.stride[dim] * (int64_t)merging.size : 0;
        merging.strides[MARK][dim] = elements;
        elements *= plan->lengths[dim];
    }
    overflow.count = (size_t)elements;
    const size_t bytes = (size_t)elements / 8 + 1;
    merging.filled = calloc(plan->repeat_count ? 2 : 1, bytes);
    if (!merging.filled)
        return redist_no_memory(error);
    merging.deferred = plan->repeat_count ? merging.filled + bytes : NULL;
    for (size_t i = 0; i < plan->piece_count; i++)
        merge_piece(&merging, plan, i, values, tangents);
    free(merging.filled);
    const bool fits = check_sums(plan, &merging, error);
    reduce_overflow_free(&overflow);
    return fits;
}
