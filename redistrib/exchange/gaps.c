/* Counts a rank's elements against its pieces; if that does not tell, sweeps its peers' boxes; and else marks
 * the elements. */
#include "redistrib/exchange/gaps.h"

#include <stdlib.h>

#include "redistrib/exchange/marks.h"
#include "redistrib/exchange/matrix.h"
#include "redistrib/plan/cover.h"

/* A giver that would have to mark more keeps a copy instead, and a receiver sweeps however long it takes. */
enum { MOST_MARKS = 1 << 28 };

static int64_t count_moved(const struct redist_plan *plan)
{
    int64_t moved = 0;
    for (size_t i = 0; i < plan->piece_count; i++)
        moved = redist_min(moved + plan->pieces[i].elements, REDIST_MAX_ELEMENTS + 1);
    return moved;
}

static int64_t count_all(const int64_t lengths[], int32_t dims)
{
    return redist_volume(lengths, (struct redist_dims){0, dims});
}

static enum redist_search sweep(const struct redist_exchange *exchange, const struct redist_peers *peers,
                                bool is_patient, int64_t element[])
{
    const struct redist_holding *holding = &exchange->holding;
    return peers->are_boxes ? redist_find_uncovered(holding->dims, holding->lines, peers->lines,
                                                    peers->box_count, is_patient, element)
                            : REDIST_UNKNOWN;
}

/* A giver's period would multiply the receivers', so if that takes too long, its hull is tried. */
static enum redist_search sweep_giver(const struct redist_exchange *exchange,
                                      const struct redist_peers *peers)
{
    const struct redist_holding *holding = &exchange->holding;
    int64_t element[REDIST_MAX_DIMS];
    struct redist_line hull[REDIST_MAX_DIMS];
    const enum redist_search gap = sweep(exchange, peers, false, element);
    if (gap != REDIST_UNKNOWN || !peers->are_boxes)
        return gap;
    for (int32_t dim = 0; dim < holding->dims; dim++) {
        const struct redist_bounds bounds = redist_line_hull(&holding->lines[dim]);
        hull[dim] = (struct redist_line){.range = {bounds.lower, redist_extent_of(bounds), 0}};
    }
    return redist_find_uncovered(holding->dims, hull, peers->lines, peers->box_count, false, element) ==
                   REDIST_NOT_FOUND
               ? REDIST_NOT_FOUND
               : REDIST_UNKNOWN;
}

bool redist_find_unsent(struct redist_exchange *exchange, const struct redist_peers *peers,
                        struct redist_error *error)
{
    const struct redist_terms *terms = exchange->terms;
    struct redist_plan *plan = exchange->plan;
    const int64_t offered = exchange->holding.elements;
    const int64_t count = count_all(plan->lengths, plan->dims);
    const bool is_all_wanted = (terms->is_tiled[REDIST_RECEIVER] || terms->is_whole[REDIST_RECEIVER]) &&
                               !redist_has_dims(terms->weighted);
    if (exchange->stand->callee || is_all_wanted || offered == 0)
        return true;
    const enum redist_search gap = count_moved(plan) < offered ? REDIST_FOUND : sweep_giver(exchange, peers);
    plan->sends_all = gap == REDIST_NOT_FOUND;
    if (gap != REDIST_UNKNOWN || count > MOST_MARKS)
        return true;
    unsigned char *marks = redist_mark_pieces(plan, NULL);
    if (!marks)
        return redist_no_memory(error);
    plan->sends_all = redist_count_marks(marks, count, REDIST_FILLED) == offered;
    free(marks);
    return true;
}

bool redist_find_holes(struct redist_exchange *exchange, struct redist_error *error)
{
    struct redist_plan *plan = exchange->plan;
    const struct redist_share *share = &exchange->share;
    struct redist_track tracks[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < plan->dims; dim++)
        tracks[dim] = (struct redist_track){.count = share->lengths[dim]};
    for (int32_t dim = 0; share->role == REDIST_RECEIVER && dim < plan->dims; dim++) {
        const struct redist_list *list = &share->axes[dim]->list;
        for (const struct redist_span *span = list->spans; span && span < list->spans + list->span_count;
             span++) {
            tracks[dim] = (struct redist_track){NULL, span->position, span->count};
            if (span->use == REDIST_HOLE &&
                !redist_piece_add_block(plan, &plan->blanks, tracks, (struct redist_dims){0}, error))
                return false;
        }
        tracks[dim] = (struct redist_track){.count = share->lengths[dim]};
    }
    return true;
}

static bool refuses_gaps(const struct redist_terms *terms)
{
    return terms->gaps == REDIST_GAPS_REFUSED || terms->lacks_bounds;
}

static bool refuse_gap(const struct redist_exchange *exchange, const int64_t element[],
                       struct redist_error *error)
{
    const struct redist_terms *terms = exchange->terms;
    const char *receivers = redist_role_name(terms, REDIST_RECEIVER);
    const char *givers = redist_role_name(terms, REDIST_GIVER);
    const struct redist_text text = redist_join(element, (int32_t)terms->dims, ", ");
    const char *cure = terms->lacks_bounds ? "setFill and allowGaps need the global bounds: call setBounds"
                                           : "setFill or allowGaps lets it be";
    if (exchange->plan->matrix)
        return redist_refuse(
            error, "%s rank %d wants element (%s), which has no link%s. Leave it out of its part; %s.",
            receivers, exchange->stand->rank, text.text,
            terms->renormalizes ? " to a source that is offered, or only such links whose weights add up to 0"
                                : "",
            cure);
    return redist_refuse(
        error,
        "%s rank %d wants element (%s), which no %s rank offers. Make the %ss' parts cover it, or "
        "leave it out of the part that wants it; %s.",
        receivers, exchange->stand->rank, text.text, givers, givers, cure);
}

/* `marks` are those of the receiver's own array. */
static bool take_marks(struct redist_exchange *exchange, const unsigned char *marks,
                       struct redist_error *error)
{
    struct redist_plan *plan = exchange->plan;
    const struct redist_terms *terms = exchange->terms;
    const unsigned char *gap =
        memchr(marks, REDIST_WANTED, (size_t)count_all(plan->shape.length, plan->dims));
    if (gap && refuses_gaps(terms)) {
        int64_t element[REDIST_MAX_DIMS];
        redist_share_element(&exchange->share, gap - marks, element);
        return refuse_gap(exchange, element, error);
    }
    return (redist_piece_of_marks(plan, &plan->blanks, marks, REDIST_UNMARKED, REDIST_WANTED) &&
            (!gap || terms->gaps != REDIST_GAPS_FILLED ||
             redist_piece_of_marks(plan, &plan->gaps, marks, REDIST_WANTED, REDIST_WANTED))) ||
           redist_no_memory(error);
}

/* `is_whole` if all that the pieces' array wants is known to arrive. */
static bool mark(struct redist_exchange *exchange, bool is_whole, struct redist_error *error)
{
    struct redist_plan *plan = exchange->plan;
    const bool needs_wanted = !is_whole && !plan->matrix;
    unsigned char *marks = needs_wanted ? redist_mark_wanted(&exchange->share) : NULL;
    marks = marks || !needs_wanted ? redist_mark_pieces(plan, marks) : NULL;
    if (!marks)
        return redist_no_memory(error);
    if (plan->combination != REDIST_REFUSE)
        plan->combines = count_moved(plan) >
                         redist_count_marks(marks, count_all(plan->lengths, plan->dims), REDIST_FILLED);
    if (plan->matrix) {
        plan->matrix->offered = marks;
        return true;
    }
    const bool is_done = take_marks(exchange, marks, error);
    free(marks);
    return is_done;
}

/* The gaps of an array with weights are those of its targets. */
static bool find_unlinked(struct redist_exchange *exchange, struct redist_error *error)
{
    struct redist_matrix *matrix = exchange->plan->matrix;
    if (!redist_matrix_mark(exchange, error) ||
        (matrix->written && !take_marks(exchange, matrix->written, error)))
        return false;
    const int64_t count = count_all(exchange->share.lengths, exchange->share.dims);
    for (int64_t i = 0; matrix->written && i < count; i++)
        matrix->written[i] = matrix->written[i] == REDIST_FILLED;
    if (exchange->plan->blanks.elements == 0) {
        free(matrix->written);
        matrix->written = NULL;
    }
    return true;
}

bool redist_find_gaps(struct redist_exchange *exchange, const struct redist_peers *peers,
                      struct redist_error *error)
{
    const struct redist_terms *terms = exchange->terms;
    const struct redist_share *share = redist_exchange_moved(exchange);
    struct redist_plan *plan = exchange->plan;
    const int64_t wanted = exchange->holding.elements;
    const int64_t moved = count_moved(plan);
    bool is_whole = wanted == 0 || terms->is_tiled[REDIST_GIVER] ||
                    (plan->combination == REDIST_REFUSE && moved == wanted);
    if (!is_whole) {
        int64_t element[REDIST_MAX_DIMS];
        const enum redist_search gap = sweep(exchange, peers, wanted > MOST_MARKS, element);
        if (gap == REDIST_FOUND && refuses_gaps(terms))
            return refuse_gap(exchange, element, error);
        is_whole = gap == REDIST_NOT_FOUND;
    }
    plan->combines = moved > wanted && plan->combination != REDIST_REFUSE;
    if (plan->matrix)
        return (is_whole || mark(exchange, false, error)) && find_unlinked(exchange, error);
    if (is_whole && wanted == count_all(plan->lengths, plan->dims))
        return true;
    const bool is_product = !redist_has_dims(share->group) && !share->mask;
    return is_whole && is_product ? redist_find_holes(exchange, error) : mark(exchange, is_whole, error);
}
