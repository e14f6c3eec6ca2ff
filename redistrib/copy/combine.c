/* Fills a receiver's array from pieces that overlap, in the order of the givers' ranks. */
#include "redistrib/copy/numbers.h"
#include "redistrib/plan/piece.h"

#include <stdlib.h>
#include <string.h>

/* Adds an offered element to the array's, which is its element number `index`. */
typedef void adder(void *element, const void *offer, struct redist_excess *excess, size_t index);
/* Whether an offered element replaces the array's in a minimum or a maximum. */
typedef bool judge(const void *offer, const void *held, bool is_minimum);

#define DEFINE_ADDER(name, type, sum)                                                                        \
    static void name(void *element, const void *offer, struct redist_excess *excess, size_t index)           \
    {                                                                                                        \
        type held;                                                                                           \
        type offered;                                                                                        \
        (void)excess;                                                                                        \
        (void)index;                                                                                         \
        memcpy(&held, element, sizeof held);                                                                 \
        memcpy(&offered, offer, sizeof offered);                                                             \
        held = (type)(sum);                                                                                  \
        memcpy(element, &held, sizeof held);                                                                 \
    }

#define DEFINE_JUDGE(name, type)                                                                             \
    static bool name(const void *offer, const void *element, bool is_minimum)                                \
    {                                                                                                        \
        type held;                                                                                           \
        type offered;                                                                                        \
        memcpy(&held, element, sizeof held);                                                                 \
        memcpy(&offered, offer, sizeof offered);                                                             \
        return is_minimum ? offered < held : offered > held;                                                 \
    }

DEFINE_ADDER(add_bool, int32_t, held ? held : offered)
DEFINE_ADDER(add_char, int8_t, redist_add(held, offered, 8, excess, index))
DEFINE_ADDER(add_int, int32_t, redist_add(held, offered, 32, excess, index))
DEFINE_ADDER(add_long, int64_t, redist_add(held, offered, 64, excess, index))
DEFINE_ADDER(add_float, float, held + offered)
DEFINE_ADDER(add_double, double, held + offered)
DEFINE_ADDER(add_fcomplex, float _Complex, held + offered)
DEFINE_ADDER(add_dcomplex, double _Complex, held + offered)
DEFINE_JUDGE(char_wins, unsigned char)
DEFINE_JUDGE(int_wins, int32_t)
DEFINE_JUDGE(long_wins, int64_t)

static const struct arithmetic {
    adder *add;
    judge *wins;
    const char *name, *wider; /* of an integer type */
} arithmetics[] = {
    [REDIST_BOOL] = {add_bool, int_wins, NULL, NULL},
    [REDIST_CHAR] = {add_char, char_wins, "a char", "int"},
    [REDIST_INT] = {add_int, int_wins, "an int", "long or double"},
    [REDIST_LONG] = {add_long, long_wins, "a long", "double"},
    [REDIST_FLOAT] = {add_float, redist_float_wins, NULL, NULL},
    [REDIST_DOUBLE] = {add_double, redist_double_wins, NULL, NULL},
    [REDIST_FCOMPLEX] = {add_fcomplex, NULL, NULL, NULL},
    [REDIST_DCOMPLEX] = {add_dcomplex, NULL, NULL, NULL},
};

/* The things that an element is found in. Each has a stride for each dimension. */
enum { VALUE, TANGENT, MARK, IN_ARRAYS, PACKED_VALUE = IN_ARRAYS, PACKED_TANGENT, PLACES };

struct merging {
    const struct arithmetic *arithmetic;
    struct redist_excess *excess;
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
    const struct arithmetic *arithmetic = merging->arithmetic;
    if (!is_first && merging->how == REDIST_SUM) {
        arithmetic->add(value, offer, merging->excess, (size_t)at[MARK]);
        if (merging->tangents)
            arithmetic->add(merging->tangents + at[TANGENT], merging->packed_tangents + at[PACKED_TANGENT],
                            merging->excess, (size_t)at[MARK]);
    } else if (is_first ||
               (merging->how != REDIST_FIRST && arithmetic->wins(offer, value, merging->how == REDIST_MIN))) {
        memcpy(value, offer, merging->size);
        if (merging->tangents)
            memcpy(merging->tangents + at[TANGENT], merging->packed_tangents + at[PACKED_TANGENT],
                   merging->size);
    }
}

static void merge_along(const struct merging *merging, int32_t dim, const int64_t from[PLACES])
{
    enum { BATCH = 256 };
    const struct redist_selection *selection = merging->piece->selections[dim];
    int64_t positions[BATCH];
    for (int64_t k = 0; k < selection->count; k++) {
        if (k % BATCH == 0)
            redist_selection_expand(selection, k, redist_min(BATCH, selection->count - k), 1, positions);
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
        stride *= piece->selections[dim]->count;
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

static bool check_sums(const struct redist_plan *plan, const struct merging *merging,
                       struct redist_error *error)
{
    size_t element;
    if (!redist_excess_find(merging->excess, &element))
        return true;
    if (merging->excess->failed)
        return redist_no_memory(error);
    int64_t position[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < plan->dims; dim++)
        position[dim] = (int64_t)element / merging->strides[MARK][dim] % plan->lengths[dim];
    return redist_refuse(
        error,
        "the sum that setCombine makes at position (%s) of the receiver's array overflows %s. "
        "Use %s elements.",
        redist_join(position, plan->dims, ", ").text, merging->arithmetic->name, merging->arithmetic->wider);
}

bool redist_combine(const struct redist_plan *plan, enum redist_number number,
                    const struct redist_gathered *values, const struct redist_gathered *tangents,
                    struct redist_error *error)
{
    if (number >= REDIST_FCOMPLEX && plan->combination >= REDIST_MIN)
        return redist_refuse(error, "complex numbers have no min or max. Give setCombine first or sum.");
    if (plan->piece_count == 0)
        return true;
    struct redist_excess excess = {0};
    struct merging merging = {.arithmetic = &arithmetics[number],
                              .excess = &excess,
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
    excess.count = (size_t)elements;
    merging.filled = calloc((size_t)elements / 8 + 1, 1);
    if (!merging.filled)
        return redist_no_memory(error);
    for (size_t i = 0; i < plan->piece_count; i++) {
        merging.piece = &plan->pieces[i];
        merge_piece(&merging, i, values, tangents);
    }
    free(merging.filled);
    const bool fits = check_sums(plan, &merging, error);
    redist_excess_free(&excess);
    return fits;
}
