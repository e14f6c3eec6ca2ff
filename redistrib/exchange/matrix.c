/* Sorts a receiver's links into rows, and numbers their sources. */
#include "redistrib/exchange/matrix.h"

#include <stdlib.h>

#include "redistrib/directory/links.h"
#include "redistrib/exchange/marks.h"
#include "redistrib/plan/numbering.h"

enum { SHORT_ROW = 32 };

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

/* One pass does for links that come by rows, and in each by their sources, as most files have them. False for
 * any others. */
static bool take_in_order(struct redist_matrix *matrix, const struct redist_mail *answers,
                          struct redist_bounds *sources)
{
    uint32_t *restrict starts = matrix->starts;
    uint32_t *restrict columns = matrix->columns;
    double *restrict weights = matrix->weights;
    const int64_t rows = matrix->rows;
    struct redist_bounds hull = REDIST_NO_BOUNDS;
    int64_t row = 0;
    int64_t last_source = -1;
    uint32_t at = 0;
    for (struct redist_link_reader reader = {.answers = answers}; redist_links_next(&reader);) {
        const uint32_t by = reader.by;
        for (const struct redist_link *link = reader.first, *end = link + reader.count; link < end; link++) {
            const uint32_t position = link->target + by;
            if (position == row ? link->source <= last_source : position < row || position >= rows)
                return false;
            while (row < position)
                starts[++row] = at;
            last_source = columns[at] = link->source;
            weights[at++] = link->weight;
            redist_widen(&hull, (struct redist_bounds){last_source, last_source});
        }
    }
    while (row < rows)
        starts[++row] = at;
    *sources = hull;
    return true;
}

/* Leaves each row's start one place late, where placing the links moves it on. */
static bool count_rows(struct redist_matrix *matrix, const struct redist_mail *answers)
{
    memset(matrix->starts, 0, ((size_t)matrix->rows + 2) * sizeof *matrix->starts);
    for (struct redist_link_reader reader = {.answers = answers}; redist_links_next(&reader);) {
        for (size_t k = 0; k < reader.count; k++) {
            const int64_t row = reader.first[k].target + reader.by;
            if (row >= matrix->rows)
                return false;
            matrix->starts[row + 2]++;
        }
    }
    for (int64_t row = 0; row < matrix->rows; row++)
        matrix->starts[row + 2] += matrix->starts[row + 1];
    return true;
}

static void place_links(struct redist_matrix *matrix, const struct redist_mail *answers)
{
    for (struct redist_link_reader reader = {.answers = answers}; redist_links_next(&reader);) {
        for (size_t k = 0; k < reader.count; k++) {
            const int64_t row = reader.first[k].target + reader.by;
            const uint32_t at = matrix->starts[row + 1]++;
            matrix->columns[at] = reader.first[k].source;
            matrix->weights[at] = reader.first[k].weight;
        }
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

static bool number_by_bits(struct redist_matrix *matrix, struct redist_bounds hull,
                           struct redist_table *sources)
{
    const size_t links = matrix->starts[matrix->rows];
    uint32_t *columns = matrix->columns;
    struct redist_numbering numbering;
    if (!redist_numbering_start(&numbering, hull))
        return false;
    for (size_t k = 0; k < links; k++)
        redist_numbering_add(numbering, columns[k]);
    sources->count = (int64_t)redist_numbering_end(&numbering);
    int64_t *cells = sources->cells = redist_allocate((size_t)sources->count, sizeof *cells);
    for (size_t k = 0; cells && k < links; k++) {
        const uint32_t source = columns[k];
        columns[k] = redist_number_of(numbering, source);
        cells[columns[k]] = source;
    }
    free(numbering.words);
    return cells != NULL;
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
    const bool is_dense = redist_numbering_suits(hull, matrix->starts[matrix->rows]);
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
    size_t links = 0;
    for (size_t i = 0; i < answers->count; links += answers->notes[i++].loan.links)
        if (!redist_links_open(&answers->notes[i], error))
            return false;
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
    struct redist_bounds hull = REDIST_NO_BOUNDS;
    if (!take_in_order(matrix, answers, &hull)) {
        if (!count_rows(matrix, answers))
            return redist_damaged(error);
        place_links(matrix, answers);
        if (!order_rows(matrix, &hull))
            return redist_no_memory(error);
    }
    redist_mail_clear(answers);
    return stage(exchange, hull, error);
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
