/* Reads a share's addresses row by row, finds the runs in each row, and stacks equal runs of successive rows.
 */
#include "redistrib/plan/rectangles.h"

#include <stdlib.h>

enum { BATCH = REDIST_LOOSE_BATCH, SHORTEST_RUN = 8, SMALLEST_RECTANGLE = 128 };

struct rectangle {
    int64_t address, position; /* of its first element */
    int64_t start, count;      /* along a row */
    int64_t rows;
};

struct rectangles {
    struct rectangle *each; /* by their starts */
    size_t count, capacity;
};

struct finder {
    struct redist_holding *holding;
    const struct redist_share *share;
    struct redist_loose_sink *sink;
    int32_t inner, outer; /* along a row, and from row to row; the second may be -1 */
    /* Of an address, a position, the cells and the mask; 0 in the dimensions that they do not have. */
    int64_t global[REDIST_MAX_DIMS], local[REDIST_MAX_DIMS], celled[REDIST_MAX_DIMS], masked[REDIST_MAX_DIMS];
    const struct redist_extent *box; /* of the share's, that is being read; or NULL */
    int64_t from[REDIST_MAX_DIMS], end[REDIST_MAX_DIMS], at[REDIST_MAX_DIMS];
    struct rectangles above, here; /* those that reach the row before; this row */
    size_t passed;                 /* of those above */
    struct redist_loose loose[BATCH];
    size_t loose_count;
    bool has_failed;
};

static void flush(struct finder *finder)
{
    if (finder->loose_count == 0)
        return;
    finder->holding->loose_count += (int64_t)finder->loose_count;
    finder->holding->loose_address = finder->loose->address;
    if (!finder->has_failed)
        finder->has_failed = !finder->sink->take(finder->sink, finder->loose, finder->loose_count);
    finder->loose_count = 0;
}

static inline void add_loose(struct finder *finder, int64_t address, int64_t position, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        finder->loose[finder->loose_count++] = (struct redist_loose){
            address + k * finder->global[finder->inner], position + k * finder->local[finder->inner]};
        if (finder->loose_count == BATCH)
            flush(finder);
    }
}

static int64_t distance_in(const struct finder *finder, int64_t address, int32_t dim)
{
    return address / finder->global[dim] % redist_extent_of(finder->share->bounds[dim]);
}

static void close_rectangle(struct finder *finder, const struct rectangle *rectangle)
{
    const struct redist_dims group = finder->holding->group;
    if (rectangle->count * rectangle->rows < SMALLEST_RECTANGLE) {
        const int32_t outer = finder->outer < 0 ? finder->inner : finder->outer;
        for (int64_t row = 0; row < rectangle->rows; row++)
            add_loose(finder, rectangle->address + row * finder->global[outer],
                      rectangle->position + row * finder->local[outer], rectangle->count);
        return;
    }
    struct redist_extent box[REDIST_MAX_DIMS];
    for (int32_t dim = group.first; dim < group.end; dim++)
        box[dim - group.first] = (struct redist_extent){
            finder->share->bounds[dim].lower + distance_in(finder, rectangle->address, dim),
            dim == finder->inner   ? rectangle->count
            : dim == finder->outer ? rectangle->rows
                                   : 1,
            rectangle->position / finder->local[dim] % finder->share->lengths[dim]};
    finder->has_failed |= !redist_boxes_add(&finder->holding->boxes, box, 1);
}

static bool continues(const struct finder *finder, const struct rectangle *above, const struct rectangle *run)
{
    const int32_t outer = finder->outer;
    return above->start == run->start && above->count == run->count &&
           run->address - above->address == above->rows * finder->global[outer] &&
           distance_in(finder, run->address, outer) >= above->rows;
}

/* The run lies within one row of the global array. */
static void stack_run(struct finder *finder, struct rectangle run)
{
    const struct rectangles *above = &finder->above;
    while (finder->passed < above->count && above->each[finder->passed].start < run.start)
        close_rectangle(finder, &above->each[finder->passed++]);
    if (finder->passed < above->count && continues(finder, &above->each[finder->passed], &run)) {
        run = above->each[finder->passed++];
        run.rows++;
    }
    struct rectangles *here = &finder->here;
    if (finder->outer < 0)
        close_rectangle(finder, &run);
    else if (redist_reserve(&here->each, &here->capacity, here->count + 1, sizeof run))
        here->each[here->count++] = run;
    else
        finder->has_failed = true;
}

static void add_long_run(struct finder *finder, struct rectangle run)
{
    const int32_t inner = finder->inner;
    for (int64_t left = run.count; left > 0; left -= run.count) {
        run.count = redist_min(left, redist_extent_of(finder->share->bounds[inner]) -
                                         distance_in(finder, run.address, inner));
        stack_run(finder, run);
        run.address += left > run.count ? run.count * finder->global[inner] : 0;
        run.position += run.count * finder->local[inner];
        run.start += run.count;
    }
}

static inline void end_run(struct finder *finder, int64_t address, int64_t row, int64_t start, int64_t count)
{
    const int64_t position = row + start * finder->local[finder->inner];
    if (count < SHORTEST_RUN)
        add_loose(finder, address, position, count);
    else
        add_long_run(finder, (struct rectangle){address, position, start, count, 1});
}

static void end_row(struct finder *finder)
{
    while (finder->passed < finder->above.count)
        close_rectangle(finder, &finder->above.each[finder->passed++]);
    const struct rectangles spare = finder->above;
    finder->above = finder->here;
    finder->here = (struct rectangles){spare.each, 0, spare.capacity};
    finder->passed = 0;
}

/* What the positions from `from` on add to an address in a dimension without cells; -1 if they take no part.
 */
static void read_dimension(const struct finder *finder, int32_t dim, int64_t from, int64_t count,
                           int64_t terms[])
{
    const struct redist_share *share = finder->share;
    const int64_t lower = share->bounds[dim].lower;
    const int64_t scale = finder->global[dim];
    if (!share->axes[dim]) {
        const struct redist_extent *extent = &finder->box[dim - share->group.first];
        for (int64_t k = 0; k < count; k++)
            terms[k] = (extent->first - lower + from + k - extent->position) * scale;
        return;
    }
    const struct redist_list *list = &share->axes[dim]->list;
    const struct redist_span *next = redist_list_span(list, from);
    for (int64_t k = 0; k < count; next++) {
        const struct redist_span span = *next;
        const int64_t end = redist_min(count, span.position + span.count - from);
        const bool takes_part = redist_takes_part(&span, share->role);
        for (; k < end; k++)
            terms[k] =
                takes_part ? (redist_span_index(list, &span, from + k - span.position) - lower) * scale : -1;
    }
}

/* Where a row is, by all dimensions but the inner. */
struct row {
    int64_t address; /* -1 if it takes no part */
    int64_t position, cell, mask;
};

static struct row find_row(const struct finder *finder)
{
    const struct redist_share *share = finder->share;
    struct row row = {0};
    bool takes_part = true;
    for (int32_t dim = finder->holding->group.first; dim < finder->holding->group.end; dim++) {
        const int64_t at = dim == finder->inner ? 0 : finder->at[dim];
        int64_t term = 0;
        if (dim != finder->inner && !finder->celled[dim])
            read_dimension(finder, dim, at, 1, &term);
        takes_part &= term >= 0;
        row.address += term;
        row.position += at * finder->local[dim];
        row.cell += at * finder->celled[dim];
        row.mask += at * finder->masked[dim];
    }
    if (share->cells && !finder->celled[finder->inner]) {
        takes_part &= share->cells->cells[row.cell] >= 0;
        row.address += share->cells->cells[row.cell] * finder->global[share->group.first];
    }
    row.address = takes_part ? row.address : -1;
    return row;
}

/* Each is to be added to the row's address, or is negative. */
static void read_terms(const struct finder *finder, const struct row *row, int64_t from, int64_t count,
                       int64_t terms[])
{
    const struct redist_share *share = finder->share;
    const int32_t inner = finder->inner;
    if (finder->celled[inner])
        for (int64_t k = 0; k < count; k++)
            terms[k] = share->cells->cells[row->cell + (from + k) * finder->celled[inner]] *
                       finder->global[share->group.first];
    else
        read_dimension(finder, inner, from, count, terms);
    for (int64_t k = 0; share->mask && k < count; k++)
        if (!share->mask->mask[row->mask + (from + k) * finder->masked[inner]])
            terms[k] = -1;
}

static void read_row(struct finder *finder)
{
    const struct row row = find_row(finder);
    const int64_t step = finder->global[finder->inner];
    const int64_t end = finder->end[finder->inner];
    int64_t terms[BATCH];
    int64_t first = 0;
    int64_t last = 0;
    int64_t start = 0;
    int64_t count = 0;
    for (int64_t from = finder->from[finder->inner]; row.address >= 0 && from < end; from += BATCH) {
        const int64_t some = redist_min(BATCH, end - from);
        read_terms(finder, &row, from, some, terms);
        for (int64_t k = 0; k < some; last = terms[k++]) {
            if (count > 0 && terms[k] >= 0 && terms[k] - last == step) {
                count++;
                continue;
            }
            end_run(finder, row.address + first, row.position, start, count);
            first = redist_max(terms[k], 0);
            start = from + k;
            count = terms[k] >= 0;
        }
    }
    end_run(finder, row.address + first, row.position, start, count);
    end_row(finder);
}

/* Goes through the dimensions from `dim` down, but for the two of a plane. */
static void read_planes(struct finder *finder, int32_t dim)
{
    if (dim < finder->holding->group.first) {
        const int32_t outer = finder->outer;
        if (outer < 0)
            read_row(finder);
        else
            for (finder->at[outer] = finder->from[outer]; finder->at[outer] < finder->end[outer];
                 finder->at[outer]++)
                read_row(finder);
        end_row(finder);
    } else if (dim == finder->inner || dim == finder->outer) {
        read_planes(finder, dim - 1);
    } else {
        for (finder->at[dim] = finder->from[dim]; finder->at[dim] < finder->end[dim]; finder->at[dim]++)
            read_planes(finder, dim - 1);
    }
}

static void find_strides(const struct redist_table *table, int32_t from, int64_t strides[])
{
    for (int32_t i = 0; table && i < table->dims; i++)
        strides[from + i] = i ? strides[from + i - 1] * table->length[i - 1] : 1;
}

/* Rows run along the array's memory, as far as its cells or its mask tell. */
static void choose_plane(struct finder *finder)
{
    const struct redist_share *share = finder->share;
    const struct redist_dims group = finder->holding->group;
    const struct redist_table *table = share->cells ? share->cells : share->mask;
    const bool is_reversed = table && table->fastest > 0 && table->length[0] > 1;
    finder->inner = finder->outer = -1;
    for (int32_t i = 0; i < group.end - group.first && finder->outer < 0; i++) {
        const int32_t dim = is_reversed ? group.end - 1 - i : group.first + i;
        if (share->lengths[dim] > 1)
            *(finder->inner < 0 ? &finder->inner : &finder->outer) = dim;
    }
    finder->inner = finder->inner < 0 ? group.first : finder->inner;
}

bool redist_find_rectangles(struct redist_holding *holding, const struct redist_share *share,
                            struct redist_loose_sink *sink)
{
    const struct redist_dims group = holding->group;
    struct finder finder = {holding, share, .sink = sink};
    for (int32_t dim = group.first; dim < group.end; dim++) {
        const bool is_first = dim == group.first;
        finder.global[dim] = is_first ? 1 : finder.global[dim - 1] * redist_extent_of(share->bounds[dim - 1]);
        finder.local[dim] = is_first ? 1 : finder.local[dim - 1] * share->lengths[dim - 1];
        finder.end[dim] = share->lengths[dim];
    }
    /* Cells that take no part may stand for a grid that has none. */
    if (finder.global[group.end - 1] == 0 || redist_extent_of(share->bounds[group.end - 1]) == 0)
        return true;
    find_strides(share->cells, share->group.first, finder.celled);
    find_strides(share->mask, share->mask_from, finder.masked);
    choose_plane(&finder);
    for (size_t i = 0; i < (share->boxes ? share->boxes->count : 1); i++) {
        for (int32_t each = 0; share->boxes && each < share->boxes->dims; each++) {
            finder.box = &share->boxes->extents[i * (size_t)share->boxes->dims];
            finder.from[share->group.first + each] = finder.box[each].position;
            finder.end[share->group.first + each] = finder.box[each].position + finder.box[each].count;
        }
        read_planes(&finder, group.end - 1);
    }
    flush(&finder);
    free(finder.above.each);
    free(finder.here.each);
    return !finder.has_failed;
}
