/* Sorts a receiver's links into rows, and numbers their sources. */
#include "redistrib/exchange/matrix.h"

#include <stdlib.h>

#include "redistrib/exchange/marks.h"

enum { WORD = 64, SHORT_ROW = 32 };

/* The axis of a dimension that passes through. Boxes have one if they all agree there. NULL on an error. */
static struct redist_axis *passing_axis(const struct redist_exchange *exchange, int32_t dim,
                                        struct redist_error *error)
{
    const struct redist_share *share = &exchange->share;
    const struct redist_boxes *boxes = share->boxes;
    if (share->axes[dim]) {
        share->axes[dim]->references++;
        return share->axes[dim];
    }
    const struct redist_extent *first = boxes ? &boxes->extents[dim - share->group.first] : NULL;
    bool agree = boxes != NULL;
    for (size_t i = 1; agree && i < boxes->count; i++)
        agree = memcmp(first, first + i * (size_t)boxes->dims, sizeof *first) == 0;
    struct redist_axis *axis = agree ? redist_axis_of_extent(*first, share->lengths[dim]) : NULL;
    if (!agree)
        redist_say(
            error,
            "dimension %d passes through the weights, but %s rank %d has %s there. Every target needs the "
            "same indices in it; a mask can leave some out.",
            dim, redist_side_name(exchange->stand->callee), exchange->stand->rank,
            boxes ? "boxes that differ" : "cells");
    else if (!axis)
        redist_no_memory(error);
    return axis;
}

static bool cut_boxes(struct redist_targets *targets, const struct redist_share *whole,
                      struct redist_dims weighted)
{
    const struct redist_dims cut = {(int32_t)redist_max(whole->group.first, weighted.first),
                                    (int32_t)redist_min(whole->group.end, weighted.end)};
    targets->share.group = redist_has_dims(cut) ? cut : (struct redist_dims){0};
    targets->share.boxes = redist_has_dims(cut) ? &targets->boxes : NULL;
    targets->boxes.dims = cut.end - cut.first;
    for (size_t i = 0; targets->share.boxes && i < whole->boxes->count; i++) {
        const struct redist_extent *box = &whole->boxes->extents[i * (size_t)whole->boxes->dims];
        if (!redist_boxes_add(&targets->boxes, box + (cut.first - whole->group.first), 1))
            return false;
    }
    return true;
}

bool redist_targets_make(struct redist_targets *targets, const struct redist_exchange *exchange,
                         struct redist_error *error)
{
    const struct redist_share *whole = &exchange->share;
    const struct redist_dims weighted = exchange->terms->weighted;
    struct redist_share *share = &targets->share;
    *share = *whole;
    memset(share->axes, 0, sizeof share->axes);
    if (!redist_dims_within(redist_table_dims(whole->mask, whole->mask_from), weighted))
        share->mask = NULL;
    for (int32_t dim = 0; dim < whole->dims; dim++) {
        if (redist_among(weighted, dim) && !whole->axes[dim])
            continue;
        share->axes[dim] = passing_axis(exchange, dim, error);
        if (!share->axes[dim])
            return false;
        if (redist_among(weighted, dim))
            continue;
        redist_axis_release(share->axes[dim]);
        share->lengths[dim] = 1;
        share->axes[dim] = redist_axis_of_extent((struct redist_extent){whole->bounds[dim].lower, 1, 0}, 1);
        if (!share->axes[dim])
            return redist_no_memory(error);
    }
    return !whole->boxes || cut_boxes(targets, whole, weighted) || redist_no_memory(error);
}

void redist_targets_clear(struct redist_targets *targets)
{
    redist_share_clear(&targets->share);
    free(targets->boxes.extents);
}

static const struct redist_link *links_in(const struct redist_note *answer, size_t *count)
{
    *count = answer->bytes.size / sizeof(struct redist_link);
    return (const struct redist_link *)(const void *)answer->bytes.data;
}

/* Leaves each row's start one place late, where placing the links moves it on. */
static bool count_rows(struct redist_matrix *matrix, const struct redist_mail *answers)
{
    for (size_t i = 0, count; i < answers->count; i++) {
        const struct redist_link *links = links_in(&answers->notes[i], &count);
        for (size_t k = 0; k < count; k++) {
            if (links[k].target >= matrix->rows)
                return false;
            matrix->starts[links[k].target + 2]++;
        }
    }
    for (int64_t row = 0; row < matrix->rows; row++)
        matrix->starts[row + 2] += matrix->starts[row + 1];
    return true;
}

static void place_links(struct redist_matrix *matrix, struct redist_mail *answers)
{
    for (size_t i = 0, count; i < answers->count; i++) {
        const struct redist_link *links = links_in(&answers->notes[i], &count);
        for (size_t k = 0; k < count; k++) {
            const uint32_t at = matrix->starts[links[k].target + 1]++;
            matrix->columns[at] = links[k].source;
            matrix->weights[at] = links[k].weight;
        }
        sidl_buffer_free(&answers->notes[i].bytes);
    }
}

static int compare_links(const void *left, const void *right)
{
    const struct redist_link *a = left;
    const struct redist_link *b = right;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

static void sort_links(struct redist_link links[], size_t count)
{
    if (count > SHORT_ROW)
        qsort(links, count, sizeof *links, compare_links);
    for (size_t i = 1; count <= SHORT_ROW && i < count; i++) {
        const struct redist_link link = links[i];
        size_t at = i;
        for (; at > 0 && compare_links(&links[at - 1], &link) > 0; at--)
            links[at] = links[at - 1];
        links[at] = link;
    }
}

/* Orders each row by its sources and adds up repeated links, the least first, so that it does not matter who
 * gave which. False if memory ran out. */
static bool order_rows(struct redist_matrix *matrix, struct redist_bounds *sources)
{
    struct redist_link *row_links = NULL;
    size_t capacity = 0;
    uint32_t kept = 0;
    uint32_t from = 0;
    for (int64_t row = 0; row < matrix->rows; row++) {
        const uint32_t end = matrix->starts[row + 1];
        const uint32_t start = kept;
        uint32_t at = from + 1;
        while (at < end && matrix->columns[at - 1] < matrix->columns[at])
            at++;
        if (at >= end && kept == from) {
            kept = from = end;
        } else if (!redist_reserve(&row_links, &capacity, end - from, sizeof *row_links)) {
            free(row_links);
            return false;
        }
        for (at = from; at < end; at++)
            row_links[at - from] = (struct redist_link){0, matrix->columns[at], matrix->weights[at]};
        sort_links(row_links, end - from);
        for (at = 0; at < end - from; kept += matrix->weights[kept] != 0) {
            matrix->columns[kept] = row_links[at].source;
            for (matrix->weights[kept] = 0; at < end - from && row_links[at].source == matrix->columns[kept];
                 at++)
                matrix->weights[kept] += row_links[at].weight;
        }
        if (kept > start)
            redist_widen(sources, (struct redist_bounds){matrix->columns[start], matrix->columns[kept - 1]});
        matrix->starts[row + 1] = kept;
        from = end;
    }
    free(row_links);
    return true;
}

/* For sources that lie close together: a bit for each address, and a count before each word of them. */
static bool number_by_bits(struct redist_matrix *matrix, struct redist_bounds hull,
                           struct redist_table *sources)
{
    const size_t links = matrix->starts[matrix->rows];
    const size_t words = (size_t)redist_extent_of(hull) / WORD + 1;
    const uint32_t lowest = (uint32_t)hull.lower;
    uint64_t *bits = calloc(words, sizeof *bits);
    uint32_t *before = malloc(words * sizeof *before);
    for (size_t k = 0; bits && k < links; k++)
        bits[(matrix->columns[k] - lowest) / WORD] |= UINT64_C(1) << (matrix->columns[k] - lowest) % WORD;
    for (size_t i = 0; bits && before && i < words; sources->count += __builtin_popcountll(bits[i++]))
        before[i] = (uint32_t)sources->count;
    sources->cells = bits && before ? redist_allocate((size_t)sources->count, sizeof *sources->cells) : NULL;
    for (size_t i = 0, count = 0; sources->cells && i < words; i++)
        for (uint64_t word = bits[i]; word; word &= word - 1)
            sources->cells[count++] = hull.lower + (int64_t)i * WORD + __builtin_ctzll(word);
    for (size_t k = 0; sources->cells && k < links; k++) {
        const uint32_t distance = matrix->columns[k] - lowest;
        const uint64_t word = bits[distance / WORD];
        const uint64_t lower = word & ((UINT64_C(1) << distance % WORD) - 1);
        matrix->columns[k] =
            before[distance / WORD] + (~word ? (uint32_t)__builtin_popcountll(lower) : distance % WORD);
    }
    free(bits);
    free(before);
    return sources->cells != NULL;
}

static bool number_by_sorting(struct redist_matrix *matrix, struct redist_table *sources)
{
    const size_t links = matrix->starts[matrix->rows];
    uint64_t *words = redist_allocate(links, sizeof *words);
    sources->cells = (int64_t *)words;
    for (size_t k = 0; words && k < links; k++)
        words[k] = (uint64_t)matrix->columns[k] << 32 | k;
    if (!words || !redist_sort(words, links, 32, 64))
        return false;
    for (size_t k = 0; k < links; k++) {
        const uint64_t word = words[k];
        if (sources->count == 0 || sources->cells[sources->count - 1] != (int64_t)(word >> 32))
            sources->cells[sources->count++] = (int64_t)(word >> 32);
        matrix->columns[(uint32_t)word] = (uint32_t)(sources->count - 1);
    }
    return true;
}

/* The sources are the cells of the staging array, in a row along the first weighted dimension. */
static bool stage(struct redist_exchange *exchange, struct redist_bounds hull, struct redist_error *error)
{
    struct redist_matrix *matrix = exchange->plan->matrix;
    struct redist_share *staged = &exchange->staged;
    *staged = (struct redist_share){REDIST_RECEIVER, exchange->share.dims, .group = matrix->dims,
                                    .cells = calloc(1, sizeof *staged->cells)};
    struct redist_table *sources = staged->cells;
    if (!sources)
        return redist_no_memory(error);
    sources->references = 1;
    sources->dims = matrix->dims.end - matrix->dims.first;
    const bool is_dense =
        hull.lower <= hull.upper && redist_extent_of(hull) / WORD < matrix->starts[matrix->rows];
    if (is_dense ? !number_by_bits(matrix, hull, sources) : !number_by_sorting(matrix, sources))
        return redist_no_memory(error);
    staged->is_empty = sources->count == 0;
    for (int32_t dim = 0; dim < staged->dims; dim++) {
        staged->bounds[dim] = exchange->terms->frames[REDIST_GIVER].bounds[dim];
        staged->lengths[dim] = exchange->share.lengths[dim];
        if (redist_among(matrix->dims, dim))
            staged->lengths[dim] = sources->length[dim - matrix->dims.first] =
                dim == matrix->dims.first ? sources->count : 1;
        else if (!(staged->axes[dim] = passing_axis(exchange, dim, error)))
            return false;
    }
    memcpy(exchange->plan->lengths, staged->lengths, sizeof staged->lengths);
    return hull.upper < redist_volume(redist_round_of(exchange->terms, 1).extents, matrix->dims) ||
           redist_damaged(error);
}

bool redist_matrix_make(struct redist_exchange *exchange, struct redist_mail *answers,
                        struct redist_error *error)
{
    const struct redist_terms *terms = exchange->terms;
    const size_t links = redist_mail_size(answers) / sizeof(struct redist_link);
    if (links > REDIST_MAX_LENGTH)
        return redist_refuse(error,
                             "the targets of %s rank %d have %zu links, and can have %" PRId64
                             ". Spread the array over more ranks.",
                             redist_side_name(exchange->stand->callee), exchange->stand->rank, links,
                             REDIST_MAX_LENGTH);
    struct redist_matrix *matrix = exchange->plan->matrix = malloc(sizeof *matrix);
    if (!matrix)
        return redist_no_memory(error);
    const int64_t rows = redist_volume(exchange->share.lengths, terms->weighted);
    *matrix = (struct redist_matrix){terms->weighted,
                                     rows,
                                     calloc((size_t)rows + 2, sizeof *matrix->starts),
                                     redist_allocate(links, sizeof *matrix->columns),
                                     redist_allocate(links, sizeof *matrix->weights),
                                     .renormalizes = terms->renormalizes};
    if (!matrix->starts || !matrix->columns || !matrix->weights)
        return redist_no_memory(error);
    if (!count_rows(matrix, answers))
        return redist_damaged(error);
    struct redist_bounds hull = REDIST_NO_BOUNDS;
    place_links(matrix, answers);
    return (order_rows(matrix, &hull) || redist_no_memory(error)) && stage(exchange, hull, error);
}

static bool refuse_source(const struct redist_exchange *exchange, int64_t source, int64_t target,
                          struct redist_error *error)
{
    const int32_t dims = exchange->share.dims;
    int64_t sources[REDIST_MAX_DIMS];
    int64_t targets[REDIST_MAX_DIMS];
    redist_share_element(&exchange->staged, source, sources);
    redist_share_element(&exchange->share, target, targets);
    return redist_refuse(
        error,
        "element (%s) of %s rank %d has a link to the source (%s), which no %s rank offers. Offer it, "
        "use weights that were made with that mask, or call renormalize on the weights.",
        redist_join(targets, dims, ", ").text, redist_side_name(exchange->stand->callee),
        exchange->stand->rank, redist_join(sources, dims, ", ").text,
        redist_role_name(exchange->terms, REDIST_GIVER));
}

static bool has_empty_row(const struct redist_matrix *matrix)
{
    for (int64_t row = 0; row < matrix->rows; row++)
        if (matrix->starts[row] == matrix->starts[row + 1])
            return true;
    return false;
}

/* Both arrays have the same dimensions before the weighted ones, and after them. */
bool redist_matrix_mark(struct redist_exchange *exchange, struct redist_error *error)
{
    struct redist_matrix *matrix = exchange->plan->matrix;
    const struct redist_share *share = &exchange->share;
    const int64_t inner = redist_volume(share->lengths, (struct redist_dims){0, matrix->dims.first});
    const int64_t outer = redist_volume(share->lengths, (struct redist_dims){matrix->dims.end, share->dims});
    const int64_t columns = exchange->staged.cells->count;
    if (!matrix->offered && !matrix->renormalizes && !share->mask && !has_empty_row(matrix) &&
        exchange->holding.elements == inner * columns * outer)
        return true;
    unsigned char *mark = matrix->written = redist_mark_wanted(share);
    if (!mark)
        return redist_no_memory(error);
    for (int64_t slab = 0; slab < outer * matrix->rows; slab++) {
        const int64_t row = slab % matrix->rows;
        for (int64_t k = 0; k < inner; k++, mark++) {
            double total = 0;
            for (size_t link = matrix->starts[row]; *mark && link < matrix->starts[row + 1]; link++) {
                const int64_t source = (slab / matrix->rows * columns + matrix->columns[link]) * inner + k;
                if (!matrix->offered || matrix->offered[source])
                    total += matrix->renormalizes ? matrix->weights[link] : 1;
                else if (!matrix->renormalizes)
                    return refuse_source(exchange, source, mark - matrix->written, error);
            }
            *mark = total != 0 ? REDIST_FILLED : *mark;
        }
    }
    if (!matrix->renormalizes) {
        free(matrix->offered);
        matrix->offered = NULL;
    }
    return true;
}
