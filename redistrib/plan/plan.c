/* Makes one rank's plan. Peers in one row of a grid share a selection, so the work follows the grid's sides.
 */
#include "redistrib/layout/layout.h"
#include "redistrib/plan/cover.h"
#include "redistrib/plan/match.h"
#include "redistrib/plan/piece.h"

#include <stdlib.h>

static const struct redist_selection *selection_to(struct redist_plan *plan, const struct redist_axis *mine,
                                                   const struct redist_axis *theirs, enum redist_role role)
{
    struct redist_selection **selection = &plan->selections[theirs->number];
    if (*selection)
        return *selection;
    *selection = calloc(1, sizeof **selection);
    bool giving = role == REDIST_GIVER;
    return *selection && redist_match(giving ? mine : theirs, giving ? theirs : mine, role, *selection)
               ? *selection
               : NULL;
}

static bool add_piece(struct redist_plan *plan, const struct redist_axis *const mine[],
                      const struct redist_axis *const theirs[], enum redist_role role, int32_t peer,
                      struct redist_error *error)
{
    const struct redist_selection *selections[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        selections[dim] = selection_to(plan, mine[dim], theirs[dim], role);
        if (!selections[dim])
            return redist_no_memory(error);
        if (selections[dim]->count == 0)
            return true;
    }
    if (!redist_reserve(&plan->pieces, &plan->piece_capacity, plan->piece_count + 1, sizeof *plan->pieces))
        return redist_no_memory(error);
    struct redist_piece *piece = &plan->pieces[plan->piece_count++];
    *piece = (struct redist_piece){.peer = peer, .dims = plan->dims, .elements = 1};
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        piece->selections[dim] = selections[dim];
        if (__builtin_mul_overflow(piece->elements, selections[dim]->count, &piece->elements) ||
            piece->elements > REDIST_MAX_ELEMENTS)
            return redist_refuse(
                error, "the size of what passes to or from rank %d overflows. Repeat fewer indices.", peer);
    }
    return true;
}

/* There are no gaps, so more elements arrive than are wanted only if some come twice. */
static void count_arrivals(struct redist_plan *plan, const struct redist_axis *const mine[])
{
    int64_t wanted = 1;
    for (int32_t dim = 0; dim < plan->dims; dim++)
        if (plan->lengths[dim] == 0)
            return;
    for (int32_t dim = 0; dim < plan->dims; dim++) {
        wanted *= mine[dim]->active;
        plan->has_holes |= mine[dim]->active < plan->lengths[dim];
    }
    for (size_t i = 0; i < plan->piece_count && wanted >= 0; i++)
        wanted -= plan->pieces[i].elements;
    plan->combines = wanted < 0 && plan->combination != REDIST_REFUSE;
}

static bool fill(struct redist_plan *plan, const struct redist_exchange *exchange, enum redist_role role,
                 int32_t rank, struct redist_error *error)
{
    enum redist_role other = role == REDIST_GIVER ? REDIST_RECEIVER : REDIST_GIVER;
    const struct redist_layout *peers = &exchange->layouts[other];
    const struct redist_axis *const *mine = redist_axes_of(exchange, role, rank);
    plan->dims = exchange->dims;
    plan->combination = exchange->combination;
    for (int32_t dim = 0; dim < plan->dims; dim++)
        plan->lengths[dim] = mine[dim]->list.length;
    plan->selections = calloc(peers->axis_count, sizeof *plan->selections);
    if (!plan->selections)
        return redist_no_memory(error);
    plan->selection_count = peers->axis_count;
    for (int32_t peer = 0; peer < peers->ranks; peer++)
        if (!add_piece(plan, mine, redist_axes_of(exchange, other, peer), role, peer, error))
            return false;
    if (role == REDIST_RECEIVER)
        count_arrivals(plan, mine);
    else
        plan->sends_all = redist_is_covered(exchange, rank, plan);
    return true;
}

struct redist_plan *redist_plan_create(const struct redist_exchange *exchange, enum redist_role role,
                                       int32_t rank, struct redist_error *error)
{
    struct redist_plan *plan = calloc(1, sizeof *plan);
    if (plan ? fill(plan, exchange, role, rank, error) : redist_no_memory(error))
        return plan;
    redist_plan_free(plan);
    return NULL;
}

void redist_plan_free(struct redist_plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->selection_count; i++) {
        if (plan->selections[i])
            redist_selection_clear(plan->selections[i]);
        free(plan->selections[i]);
    }
    free(plan->selections);
    free(plan->pieces);
    free(plan);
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

bool redist_plan_has_holes(const struct redist_plan *plan)
{
    return plan->has_holes;
}

bool redist_plan_combines(const struct redist_plan *plan)
{
    return plan->combines;
}

bool redist_plan_sends_all(const struct redist_plan *plan)
{
    return plan->sends_all;
}

static enum redist_order memory_order(const struct redist_plan *plan, const struct redist_view *view)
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
    enum redist_order own = memory_order(plan, view);
    /* Combining reads pieces whole, and gains nothing from strips. */
    if (own == receivers || plan->combination != REDIST_REFUSE)
        return own;
    return own == REDIST_FIRST_FASTEST ? REDIST_FIRST_IN_STRIPS : REDIST_LAST_IN_STRIPS;
}
