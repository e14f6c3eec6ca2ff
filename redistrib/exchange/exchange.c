/* Takes one rank through the rounds of an exchange. */
#include "redistrib/exchange/exchange.h"

#include <stdlib.h>

#include "redistrib/directory/index.h"
#include "redistrib/directory/overlap.h"
#include "redistrib/directory/post.h"
#include "redistrib/exchange/by_meetings.h"
#include "redistrib/exchange/by_routes.h"
#include "redistrib/exchange/by_rules.h"
#include "redistrib/exchange/gaps.h"
#include "redistrib/exchange/matrix.h"
#include "redistrib/plan/cover.h"

static struct redist_bounds room_of(struct redist_extent extent)
{
    return (struct redist_bounds){extent.position, extent.position + extent.count - 1};
}

/* Two boxes in one place would be written in no order, or give one block's values for another's. */
static bool check_places(const struct redist_exchange *exchange, struct redist_error *error)
{
    const struct redist_boxes *boxes = exchange->share.boxes;
    struct redist_index index = {.dims = boxes->dims};
    struct redist_found found = {0};
    struct redist_bounds box[REDIST_MAX_DIMS];
    bool has_room = true;
    for (size_t i = 0; has_room && i < boxes->count; i++) {
        for (int32_t dim = 0; dim < boxes->dims; dim++)
            box[dim] = room_of(boxes->extents[i * (size_t)boxes->dims + (size_t)dim]);
        has_room = redist_index_add(&index, box);
    }
    has_room = has_room && redist_index_build(&index);
    size_t number = 0;
    for (; has_room && number < boxes->count && found.count < 2; number++)
        has_room = redist_index_find(&index, &index.boxes[number * (size_t)boxes->dims],
                                     (struct redist_dims){0, boxes->dims}, &found);
    int64_t at[REDIST_MAX_DIMS];
    for (int32_t dim = 0; found.count > 1 && dim < boxes->dims; dim++)
        at[dim] = boxes->extents[(number - 1) * (size_t)boxes->dims + (size_t)dim].position;
    redist_index_clear(&index);
    free(found.numbers);
    if (!has_room)
        return redist_no_memory(error);
    return found.count < 2 ||
           redist_refuse(
               error,
               "the box that %s rank %d has at position (%s) overlaps another in its local array. Give "
               "each its own place.",
               redist_side_name(exchange->stand->callee), exchange->stand->rank,
               redist_join(at, boxes->dims, ", ").text);
}

static bool resolve(struct redist_exchange *exchange, int64_t records, struct redist_error *error)
{
    const struct redist_stand *stand = exchange->stand;
    const struct redist_terms *terms = exchange->terms;
    struct redist_share *share = &exchange->share;
    if (!redist_share_make(share, stand, terms->frames[stand->role].bounds,
                           (struct redist_records){exchange->records_before, records}, error))
        return false;
    for (int32_t dim = 0; dim < stand->dims; dim++)
        if (terms->checks_lower[dim] && !redist_share_check_lower(share, stand, dim, error))
            return false;
    exchange->plan->shape = redist_share_shape(share);
    memcpy(exchange->plan->lengths, share->lengths, sizeof share->lengths);
    return !share->boxes || check_places(exchange, error);
}

/* The holding must have one. */
static void find_any_element(const struct redist_holding *holding, const struct redist_round *round,
                             int64_t element[])
{
    const bool has_box = holding->boxes.count > 0;
    if (!has_box)
        redist_round_indices(round, holding->loose_address, element);
    for (int32_t dim = 0; dim < holding->dims; dim++) {
        if (!has_box && redist_among(holding->group, dim))
            continue;
        const struct redist_line line =
            has_box ? redist_holding_line(holding, redist_holding_box(holding, 0), dim) : holding->lines[dim];
        element[dim] = redist_line_hull(&line).lower;
    }
}

/* The directory compares whole lines, so a rank looks for an index that one of them has twice. */
static bool check_repeats(const struct redist_exchange *exchange, const struct redist_round *round,
                          struct redist_error *error)
{
    const struct redist_holding *holding = &exchange->holding;
    if (exchange->stand->role != REDIST_GIVER || exchange->terms->combination != REDIST_REFUSE ||
        !holding->elements)
        return true;
    for (int32_t dim = 0; dim < holding->dims; dim++) {
        int64_t element[REDIST_MAX_DIMS];
        int64_t index;
        bool is_found = false;
        if (holding->lines[dim].axis && !redist_find_repeat(holding->lines[dim].axis, &is_found, &index))
            return redist_no_memory(error);
        if (!is_found)
            continue;
        find_any_element(holding, round, element);
        element[dim] = index;
        return redist_refuse_overlap(exchange->terms, exchange->stand->rank, exchange->stand->rank, element,
                                     error);
    }
    return true;
}

static bool post(struct redist_exchange *exchange, const struct redist_share *share,
                 struct redist_links *links, struct redist_mail *notes, struct redist_error *error)
{
    const struct redist_round round = redist_round_of(exchange->terms, exchange->round);
    if (share && !share->is_empty && redist_volume(share->lengths, round.keyed) > REDIST_MAX_LENGTH)
        return redist_refuse(
            error,
            "%s rank %d has %s elements in the dimensions that have cells, masks or weights, and "
            "can have %" PRId64 ". Spread the array over more ranks.",
            redist_side_name(exchange->stand->callee), exchange->stand->rank,
            redist_join(share->lengths + round.keyed.first, round.keyed.end - round.keyed.first, " x ").text,
            REDIST_MAX_LENGTH);
    redist_holding_clear(&exchange->holding);
    return (redist_post(&round, share, links, &exchange->holding, notes) || redist_no_memory(error)) &&
           check_repeats(exchange, &round, error);
}

static bool post_targets(struct redist_exchange *exchange, struct redist_mail *notes,
                         struct redist_error *error)
{
    const bool has_targets = exchange->stand->role == REDIST_RECEIVER && !exchange->share.is_empty;
    struct redist_targets targets = {0};
    const bool is_done = (!has_targets || redist_targets_make(&targets, exchange, error)) &&
                         post(exchange, has_targets ? &targets.share : NULL,
                              exchange->stand->part->weights.links, notes, error);
    redist_holding_clear(&exchange->holding);
    redist_targets_clear(&targets);
    return is_done;
}

static bool finish(struct redist_exchange *exchange, struct redist_mail *answers, struct redist_error *error)
{
    struct redist_peers peers = {0};
    const bool is_done = redist_plan_by_meetings(exchange, answers, &peers, error) &&
                         (exchange->stand->role == REDIST_GIVER ? redist_find_unsent(exchange, &peers, error)
                                                                : redist_find_gaps(exchange, &peers, error));
    redist_peers_clear(&peers);
    return is_done;
}

static bool step_by_directory(struct redist_exchange *exchange, struct redist_mail *answers,
                              struct redist_mail *notes, struct redist_error *error)
{
    const int32_t rounds = redist_terms_rounds(exchange->terms);
    if (exchange->round == rounds)
        return finish(exchange, answers, error);
    if (exchange->round < rounds - 1)
        return post_targets(exchange, notes, error);
    const bool has_rows =
        exchange->round > 0 && exchange->stand->role == REDIST_RECEIVER && !exchange->share.is_empty;
    return (!has_rows || redist_matrix_make(exchange, answers, error)) &&
           post(exchange, redist_exchange_moved(exchange), NULL, notes, error);
}

/* A callee rank learns only from the answer how many records it has. */
static bool step_by_routes(struct redist_exchange *exchange, const struct redist_mail *answers,
                           struct redist_mail *notes, struct redist_error *error)
{
    if (exchange->round == 0)
        return redist_post_routes(exchange->stand, notes) || redist_no_memory(error);
    return (!exchange->stand->callee || resolve(exchange, redist_routed_count(answers), error)) &&
           redist_plan_by_routes(exchange, answers, error);
}

/* Terms that are sound in themselves may still not be this rank's. */
static bool fit_together(const struct redist_terms *terms, const struct redist_stand *stand)
{
    const struct redist_dims tabled = redist_span_dims(redist_table_dims(stand->cells, stand->group.first),
                                                       redist_table_dims(stand->mask, stand->mask_from));
    if (terms->ranks[stand->role] != stand->ranks || (terms->callee_role == stand->role) != stand->callee)
        return false;
    if (terms->way == REDIST_WAY_ROUTES)
        return stand->callee || stand->routes;
    if (terms->way == REDIST_WAY_RULES)
        return !redist_has_dims(stand->group) && !stand->mask;
    return redist_dims_within(tabled, terms->keyed) &&
           (!redist_has_dims(terms->keyed) || redist_dims_within(stand->group, terms->keyed)) &&
           (!stand->part->weights.links ||
            memcmp(&stand->part->weighted, &terms->weighted, sizeof terms->weighted) == 0);
}

static bool start(struct redist_exchange *exchange, struct redist_error *error)
{
    const struct redist_terms *terms = exchange->terms;
    if (!fit_together(terms, exchange->stand))
        return redist_damaged(error);
    struct redist_plan *plan = exchange->plan = redist_plan_create(exchange->stand->dims);
    if (!plan)
        return redist_no_memory(error);
    plan->key = terms->key;
    plan->combination = (enum redist_combination)terms->combination;
    plan->fill = terms->fill;
    plan->sends_all = true;
    return (terms->way == REDIST_WAY_ROUTES && exchange->stand->callee) ||
           resolve(exchange, redist_stand_records(exchange->stand), error);
}

bool redist_exchange_step(struct redist_exchange *exchange, struct redist_mail *answers,
                          struct redist_mail *notes, struct redist_error *error)
{
    bool is_done = exchange->round > 0 || start(exchange, error);
    redist_mail_sort(answers);
    if (is_done && exchange->terms->way == REDIST_WAY_RULES)
        is_done = redist_plan_by_rules(exchange, error) && redist_find_holes(exchange, error);
    else if (is_done && exchange->terms->way == REDIST_WAY_ROUTES)
        is_done = step_by_routes(exchange, answers, notes, error);
    else if (is_done)
        is_done = step_by_directory(exchange, answers, notes, error);
    redist_mail_clear(answers);
    if (!is_done)
        redist_mail_clear(notes);
    exchange->round++;
    return is_done;
}

/* Where anything is irregular, a rank may have to go through all its elements, if only to mark them. */
int64_t redist_exchange_bulk(const struct redist_exchange *exchange)
{
    const struct redist_stand *stand = exchange->stand;
    const struct redist_terms *terms = exchange->terms;
    if (terms->way != REDIST_WAY_DIRECTORY)
        return 0;
    if (!redist_has_dims(terms->keyed) && !stand->boxes && terms->gaps == REDIST_GAPS_REFUSED &&
        terms->combination == REDIST_REFUSE)
        return stand->bulk;
    double elements = 1.0 / stand->ranks;
    for (int32_t dim = 0; dim < stand->dims; dim++)
        elements *= (double)redist_extent_of(terms->frames[stand->role].bounds[dim]);
    const int64_t own = redist_volume(exchange->round ? exchange->share.lengths : stand->shape.length,
                                      (struct redist_dims){0, stand->dims});
    return stand->bulk + redist_max(redist_min(own, REDIST_MAX_LENGTH),
                                    elements < INT32_MAX ? (int64_t)elements : INT32_MAX);
}

void redist_exchange_clear(struct redist_exchange *exchange)
{
    redist_holding_clear(&exchange->holding);
    redist_table_release(exchange->staged.cells);
    redist_share_clear(&exchange->staged);
    redist_share_clear(&exchange->share);
    redist_plan_release(exchange->plan);
    *exchange = (struct redist_exchange){0};
}
