/* Looks for overlaps and gaps. Each distinct set of ranks that share an index in one dimension is swept along
 * the next, so the first element that is wrong is found without visiting the elements. */
#include "redistrib/layout/layout.h"
#include "redistrib/layout/sweep.h"

#include <stdlib.h>

struct search {
    const struct redist_exchange *exchange;
    int64_t element[REDIST_MAX_DIMS];
    struct redist_error *error;
};

static bool report(const struct search *search, const struct redist_sweep *sweep)
{
    const struct redist_exchange *exchange = search->exchange;
    enum redist_role role = sweep->holding[REDIST_GIVER] ? REDIST_GIVER : REDIST_RECEIVER;
    int64_t lowest = INT32_MAX;
    int64_t second = INT32_MAX;
    for (size_t i = 0; i < sweep->holding[0] + sweep->holding[1]; i++) {
        const struct redist_member *holder = redist_sweep_holder(sweep, i);
        if (holder->role == role) {
            second = redist_min(second, redist_max(lowest, holder->rank));
            lowest = redist_min(lowest, holder->rank);
        }
    }
    struct redist_text element = redist_join(search->element, exchange->dims, ", ");
    const char *givers = redist_side_name(exchange->layouts[REDIST_GIVER].callee);
    if (role == REDIST_RECEIVER)
        return redist_refuse(
            search->error,
            "%s rank %" PRId64 " wants element (%s), which no %s rank offers. Make the %ss' parts "
            "cover it, or leave it out of the part that wants it.",
            redist_side_name(exchange->layouts[role].callee), lowest, element.text, givers, givers);
    if (lowest == second)
        return redist_refuse(search->error,
                             "%s rank %" PRId64
                             " offers element (%s) twice. List each index once, or call setCombine.",
                             givers, lowest, element.text);
    return redist_refuse(search->error,
                         "%s ranks %" PRId64 " and %" PRId64
                         " both offer element (%s). Give each rank's array its global "
                         "bounds, or call prmi_set_part; setCombine lets ranks share elements.",
                         givers, lowest, second, element.text);
}

static bool search_along(struct search *search, const struct redist_member members[], size_t count,
                         int32_t dim);

static bool search_holders(struct search *search, struct redist_sweep *sweep, int32_t dim)
{
    struct redist_member *holders;
    if (!redist_sweep_new_holders(sweep, &holders))
        return redist_no_memory(search->error);
    bool sound = !holders || search_along(search, holders, sweep->holding[0] + sweep->holding[1], dim + 1);
    free(holders);
    return sound;
}

static bool search_along(struct search *search, const struct redist_member members[], size_t count,
                         int32_t dim)
{
    bool combining = search->exchange->combination != REDIST_REFUSE;
    struct redist_sweep sweep;
    bool sound = redist_sweep_begin(&sweep, members, count, dim) || redist_no_memory(search->error);
    while (sound && redist_sweep_next(&sweep)) {
        size_t offers = sweep.holding[REDIST_GIVER];
        size_t wants = sweep.holding[REDIST_RECEIVER];
        search->element[dim] = sweep.index;
        if (dim + 1 < search->exchange->dims)
            sound = offers + wants == 0 || search_holders(search, &sweep, dim);
        else if (offers == 0 ? wants > 0 : offers > 1 && !combining)
            sound = report(search, &sweep);
    }
    redist_sweep_end(&sweep);
    return sound;
}

bool redist_exchange_check(const struct redist_exchange *exchange, struct redist_error *error)
{
    const struct redist_layout *layouts = exchange->layouts;
    if (layouts[REDIST_GIVER].tiled)
        return true;
    struct redist_member *members =
        malloc(((size_t)layouts[0].ranks + (size_t)layouts[1].ranks) * sizeof *members);
    if (!members)
        return redist_no_memory(error);
    size_t count = 0;
    for (enum redist_role role = REDIST_GIVER; role <= REDIST_RECEIVER; role++)
        for (int32_t rank = 0; rank < layouts[role].ranks; rank++)
            members[count++] = (struct redist_member){role, rank, redist_axes_of(exchange, role, rank)};
    bool sound = search_along(&(struct search){.exchange = exchange, .error = error}, members, count, 0);
    free(members);
    return sound;
}
