/* Makes pieces of whole records: by the routes on a caller, and one after another on a callee. */
#include "redistrib/exchange/by_routes.h"

#include "redistrib/layout/routes.h"

bool redist_post_routes(const struct redist_stand *stand, struct redist_mail *notes)
{
    if (stand->callee)
        return redist_mail_add(notes, true, stand->rank) != NULL;
    for (size_t i = 0; i < stand->routes->count; i++) {
        struct redist_note *note = redist_mail_add(notes, true, stand->routes->each[i].rank);
        if (note)
            sidl_put_u64(&note->bytes, (uint64_t)stand->routes->each[i].count);
        if (!note || note->bytes.failed)
            return false;
    }
    return true;
}

static struct sidl_reader counts_in(const struct redist_mail *answers)
{
    const struct sidl_buffer *bytes = answers->count ? &answers->notes->bytes : NULL;
    return sidl_reader_of(bytes ? bytes->data : NULL, bytes ? bytes->size : 0);
}

int64_t redist_routed_count(const struct redist_mail *answers)
{
    int64_t count = 0;
    for (struct sidl_reader counts = counts_in(answers); counts.left > 0;) {
        sidl_get_u64(&counts);
        count += (int64_t)(sidl_get_u64(&counts) & INT32_MAX);
    }
    return count;
}

static bool add_piece(struct redist_exchange *exchange, int32_t peer, struct redist_track records,
                      struct redist_error *error)
{
    struct redist_plan *plan = exchange->plan;
    struct redist_piece piece = redist_piece_for(plan, peer);
    struct redist_track tracks[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < plan->dims; dim++)
        tracks[dim] = exchange->stand->placements[dim].source == REDIST_BY_ROUTES
                          ? records
                          : (struct redist_track){.count = plan->lengths[dim]};
    return redist_piece_add_block(plan, &piece, tracks, (struct redist_dims){0}, error) &&
           (redist_plan_add_piece(plan, &piece) || redist_no_memory(error));
}

/* Records that stay together, as when all go to one rank, need no list. */
static bool track_route(struct redist_plan *plan, const struct redist_route *route,
                        struct redist_track *track)
{
    const int32_t *positions = plan->routes->positions + route->first;
    *track = (struct redist_track){NULL, *positions, route->count};
    if (positions[route->count - 1] - *positions == route->count - 1)
        return true;
    struct redist_selection *selection = redist_plan_add_selection(plan);
    if (!selection)
        return false;
    selection->borrows = true;
    redist_selection_add(selection, (struct redist_run){.count = route->count, .list = positions});
    return redist_plan_end_selection(plan, track);
}

bool redist_plan_by_routes(struct redist_exchange *exchange, const struct redist_mail *answers,
                           struct redist_error *error)
{
    struct redist_plan *plan = exchange->plan;
    const int64_t callers = exchange->terms->ranks[redist_other(exchange->stand->role)];
    struct redist_track track = {0};
    bool is_done = true;
    for (struct sidl_reader counts = counts_in(answers);
         exchange->stand->callee && is_done && counts.left > 0;) {
        const uint64_t peer = sidl_get_u64(&counts);
        track = (struct redist_track){NULL, track.position + track.count,
                                      (int64_t)(sidl_get_u64(&counts) & INT32_MAX)};
        is_done = ((!counts.failed && peer < (uint64_t)callers) || redist_damaged(error)) &&
                  add_piece(exchange, (int32_t)peer, track, error);
    }
    plan->routes = redist_routes_retain(exchange->stand->routes);
    for (size_t i = 0; plan->routes && is_done && i < plan->routes->count; i++)
        is_done = (track_route(plan, &plan->routes->each[i], &track) || redist_no_memory(error)) &&
                  add_piece(exchange, plan->routes->each[i].rank, track, error);
    return is_done;
}
