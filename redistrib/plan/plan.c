/* Puts a plan together, block by block, and answers for it. */
#include <stdlib.h>
#include <string.h>

#include "redistrib/layout/routes.h"
#include "redistrib/plan/piece.h"

struct redist_plan *redist_plan_create(int32_t dims)
{
    struct redist_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->references = 1;
    plan->dims = dims;
    plan->blanks = plan->gaps = (struct redist_piece){plan, .lengths = plan->shape.length};
    return plan;
}

struct redist_plan *redist_plan_retain(struct redist_plan *plan)
{
    plan->references++;
    return plan;
}

static void drop_selection(struct redist_plan *plan)
{
    struct redist_selection *selection = plan->selections[--plan->selection_count];
    redist_selection_clear(selection);
    free(selection);
}

void redist_plan_release(struct redist_plan *plan)
{
    if (!plan || --plan->references > 0)
        return;
    while (plan->selection_count > 0)
        drop_selection(plan);
    if (plan->matrix) {
        free(plan->matrix->starts);
        free(plan->matrix->columns);
        free(plan->matrix->weights);
        free(plan->matrix->offered);
        free(plan->matrix->written);
    }
    redist_routes_release(plan->routes);
    free(plan->matrix);
    free(plan->repeats);
    free(plan->selections);
    free(plan->tracks);
    free(plan->blocks);
    free(plan->pieces);
    free(plan);
}

struct redist_selection *redist_plan_add_selection(struct redist_plan *plan)
{
    struct redist_selection *selection = calloc(1, sizeof *selection);
    if (selection && redist_reserve(&plan->selections, &plan->selection_capacity, plan->selection_count + 1,
                                    sizeof *plan->selections))
        return plan->selections[plan->selection_count++] = selection;
    free(selection);
    return NULL;
}

bool redist_plan_end_selection(struct redist_plan *plan, struct redist_track *track)
{
    const struct redist_selection *selection = plan->selections[plan->selection_count - 1];
    const struct redist_run *run = selection->runs;
    const bool has_failed = selection->failed;
    *track = (struct redist_track){selection, 0, has_failed ? 0 : selection->count};
    if (track->count > 0 && (selection->run_count > 1 || run->count != track->count ||
                             !redist_run_is_even(run) || (run->step != 1 && run->count > 1)))
        return true;
    *track = (struct redist_track){NULL, track->count ? run->position : 0, track->count};
    drop_selection(plan);
    return !has_failed;
}

bool redist_piece_add_block(struct redist_plan *plan, struct redist_piece *piece,
                            const struct redist_track tracks[], struct redist_dims fold,
                            struct redist_error *error)
{
    const size_t dims = (size_t)plan->dims;
    int64_t counts[REDIST_MAX_DIMS];
    for (size_t dim = 0; dim < dims; dim++)
        counts[dim] = tracks[dim].count;
    const int64_t elements = redist_volume(counts, (struct redist_dims){0, plan->dims});
    if (elements == 0)
        return true;
    if (elements > REDIST_MAX_ELEMENTS - piece->elements)
        return redist_refuse(error,
                             "the size of what passes to or from rank %d overflows. Repeat fewer indices.",
                             piece->peer);
    if (!redist_reserve(&plan->blocks, &plan->block_capacity, plan->block_count + 1, sizeof *plan->blocks) ||
        !redist_reserve(&plan->tracks, &plan->track_capacity, (plan->block_count + 1) * dims, sizeof *tracks))
        return redist_no_memory(error);
    if (piece->block_count++ == 0)
        piece->first_block = plan->block_count;
    memcpy(&plan->tracks[plan->block_count * dims], tracks, dims * sizeof *tracks);
    plan->blocks[plan->block_count++] = (struct redist_block){piece->elements, elements, fold};
    piece->elements += elements;
    return true;
}

bool redist_plan_add_piece(struct redist_plan *plan, const struct redist_piece *piece)
{
    if (piece->elements == 0)
        return true;
    if (!redist_reserve(&plan->pieces, &plan->piece_capacity, plan->piece_count + 1, sizeof *piece))
        return false;
    plan->pieces[plan->piece_count++] = *piece;
    return true;
}

bool redist_is_flat(const int64_t lengths[], struct redist_dims fold, const int64_t strides[],
                    int64_t *stride)
{
    int32_t first = fold.first;
    while (first < fold.end - 1 && lengths[first] == 1)
        first++;
    int64_t expected = *stride = strides[first];
    for (int32_t dim = first; dim < fold.end; expected *= lengths[dim++])
        if (lengths[dim] > 1 && strides[dim] != expected)
            return false;
    return true;
}

uint64_t redist_plan_key(const struct redist_plan *plan)
{
    return plan->key;
}

const struct redist_shape *redist_plan_shape(const struct redist_plan *plan)
{
    return &plan->shape;
}

const int64_t *redist_plan_staging(const struct redist_plan *plan)
{
    return plan->matrix ? plan->lengths : NULL;
}

size_t redist_plan_pieces(const struct redist_plan *plan)
{
    return plan->piece_count;
}

const struct redist_piece *redist_plan_piece(const struct redist_plan *plan, size_t index)
{
    return &plan->pieces[index];
}

int32_t redist_piece_peer(const struct redist_piece *piece)
{
    return piece->peer;
}

int64_t redist_piece_elements(const struct redist_piece *piece)
{
    return piece->elements;
}

bool redist_plan_has_blanks(const struct redist_plan *plan)
{
    return plan->blanks.elements > 0;
}

bool redist_plan_combines(const struct redist_plan *plan)
{
    return plan->combines;
}

bool redist_plan_sends_all(const struct redist_plan *plan)
{
    return plan->sends_all;
}

static enum redist_order order_in_memory(const struct redist_plan *plan, const struct redist_view *view)
{
    int32_t first = 0;
    int32_t last = plan->dims - 1;
    while (first < last && plan->lengths[first] <= 1)
        first++;
    while (last > first && plan->lengths[last] <= 1)
        last--;
    return llabs(view->stride[last]) < llabs(view->stride[first]) ? REDIST_LAST_FASTEST
                                                                  : REDIST_FIRST_FASTEST;
}

enum redist_order redist_order_towards(const struct redist_plan *plan, const struct redist_view *view,
                                       enum redist_order receivers)
{
    enum redist_order own = order_in_memory(plan, view);
    /* Combining reads pieces whole, and gains nothing from strips. */
    if (own == receivers || plan->combination != REDIST_REFUSE)
        return own;
    return own == REDIST_FIRST_FASTEST ? REDIST_FIRST_IN_STRIPS : REDIST_LAST_IN_STRIPS;
}
