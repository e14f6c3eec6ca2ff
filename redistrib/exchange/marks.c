/* Sets marks, and reads them. */
#include "redistrib/exchange/marks.h"

#include <stdlib.h>

#include "redistrib/copy/fill.h"

static unsigned char *allocate_marks(const int64_t lengths[], int32_t dims)
{
    const size_t count = (size_t)redist_volume(lengths, (struct redist_dims){0, dims});
    unsigned char *marks = calloc(count + 1, 1);
    redist_prepare_pages(marks, count);
    return marks;
}

struct marking {
    const struct redist_share *share;
    unsigned char *marks;
    const struct redist_extent *box; /* at hand, or NULL */
    int64_t strides[3][REDIST_MAX_DIMS];
};

/* The things that an element is found in. */
enum { MARKS, CELLS, MASK };

static void mark_along(const struct marking *marking, int32_t dim, const int64_t from[3]);

static void mark_range(const struct marking *marking, int32_t dim, const int64_t from[3], int64_t first,
                       int64_t count)
{
    const struct redist_share *share = marking->share;
    for (int64_t position = first; position < first + count; position++) {
        int64_t at[3];
        for (int i = 0; i < 3; i++)
            at[i] = from[i] + position * marking->strides[i][dim];
        if (dim > 0)
            mark_along(marking, dim - 1, at);
        else if ((!share->cells || share->cells->cells[at[CELLS]] >= 0) &&
                 (!share->mask || share->mask->mask[at[MASK]]))
            marking->marks[at[MARKS]] = REDIST_WANTED;
    }
}

static void mark_along(const struct marking *marking, int32_t dim, const int64_t from[3])
{
    const struct redist_share *share = marking->share;
    const struct redist_list *list = share->axes[dim] ? &share->axes[dim]->list : NULL;
    if (!list && marking->box)
        mark_range(marking, dim, from, marking->box[dim - share->group.first].position,
                   marking->box[dim - share->group.first].count);
    else if (!list)
        mark_range(marking, dim, from, 0, share->lengths[dim]);
    for (size_t i = 0; list && i < list->span_count; i++)
        if (redist_takes_part(&list->spans[i], share->role))
            mark_range(marking, dim, from, list->spans[i].position, list->spans[i].count);
}

unsigned char *redist_mark_wanted(const struct redist_share *share)
{
    struct marking marking = {share, .marks = allocate_marks(share->lengths, share->dims)};
    const struct redist_dims spans[3] = {{0, share->dims},
                                         redist_table_dims(share->cells, share->group.first),
                                         redist_table_dims(share->mask, share->mask_from)};
    for (int i = 0; i < 3; i++)
        for (int32_t dim = spans[i].first; dim < spans[i].end; dim++)
            marking.strides[i][dim] =
                redist_volume(share->lengths, (struct redist_dims){spans[i].first, dim});
    for (size_t i = 0; marking.marks && i < (share->boxes ? share->boxes->count : 1); i++) {
        marking.box = share->boxes ? &share->boxes->extents[i * (size_t)share->boxes->dims] : NULL;
        mark_along(&marking, share->dims - 1, (int64_t[3]){0});
    }
    return marking.marks;
}

unsigned char *redist_mark_pieces(const struct redist_plan *plan, unsigned char *marks)
{
    struct redist_view view = {marks ? marks : allocate_marks(plan->lengths, plan->dims), .element_size = 1};
    for (int32_t dim = 0; dim < plan->dims; dim++)
        view.stride[dim] = redist_volume(plan->lengths, (struct redist_dims){0, dim});
    for (size_t i = 0; view.first && i < plan->piece_count; i++)
        redist_spread(&plan->pieces[i], &view, &(unsigned char){REDIST_FILLED});
    return view.first;
}

/* The end of the marks from `from` on that equal the first. */
static int64_t end_of_run(const unsigned char *marks, int64_t from, int64_t count)
{
    const unsigned char mark = marks[from];
    for (uint64_t word; from + (int64_t)sizeof word <= count; from += (int64_t)sizeof word) {
        memcpy(&word, marks + from, sizeof word);
        if (word != mark * UINT64_C(0x0101010101010101))
            break;
    }
    while (from < count && marks[from] == mark)
        from++;
    return from;
}

bool redist_piece_of_marks(struct redist_plan *plan, struct redist_piece *piece, const unsigned char *marks,
                           enum redist_mark least, enum redist_mark most)
{
    const struct redist_dims all = {0, plan->dims};
    const int64_t count = redist_volume(piece->lengths, all);
    struct redist_collector collector = {.selection = redist_plan_add_selection(plan)};
    if (!collector.selection)
        return false;
    for (int64_t from = 0, end; from < count; from = end) {
        end = end_of_run(marks, from, count);
        if (marks[from] >= least && marks[from] <= most)
            redist_collect(&collector, from, end - from);
    }
    redist_collector_end(&collector);
    struct redist_track tracks[REDIST_MAX_DIMS];
    struct redist_error ignored;
    for (int32_t dim = 0; dim < plan->dims; dim++)
        tracks[dim] = (struct redist_track){.count = 1};
    return redist_plan_end_selection(plan, &tracks[0]) &&
           redist_piece_add_block(plan, piece, tracks, all, &ignored);
}

int64_t redist_count_marks(const unsigned char *marks, int64_t count, enum redist_mark mark)
{
    int64_t found = 0;
    for (int64_t from = 0, end; from < count; from = end) {
        end = end_of_run(marks, from, count);
        found += marks[from] == mark ? end - from : 0;
    }
    return found;
}
