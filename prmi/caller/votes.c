/* What the ranks of a caller settle among themselves: that all have connected, where a loss takes effect, and
 * that all can take a result.
 */
#include "prmi/caller/caller.h"

#include <sys/param.h>

static void cast(struct prmi_caller *caller, enum prmi_topic topic, struct sidl_reader summary,
                 prmi_merge *merge, struct prmi_ballot *ballot)
{
    const struct prmi_vote_id id = prmi_vote_id_of(topic, caller->opening.uuid, 0, 0);
    prmi_vote_cast_summary(caller->tree, &id, summary, merge, ballot);
}

static void confirm(struct prmi_caller *caller)
{
    caller->is_connected = true;
    if (prmi_caller_is_ordinary(caller))
        return;
    for (int32_t rank = caller->partners.first; rank < caller->partners.end; rank++) {
        struct sidl_channel *channel = prmi_caller_channel(caller, rank);
        if (channel)
            prmi_say(channel, (struct prmi_header){.kind = PRMI_CONFIRM}, NULL, 0);
    }
}

/* How a range of ranks has fared. The odd rank's faults follow it, if that has any. */
struct welcomes {
    struct prmi_welcome welcome; /* the first rank's, with the narrowest window */
    int32_t first;
    int32_t
        odd; /* the lowest that has faults or has reached another object than the first; or PRMI_NO_RANK */
};

static void merge_welcomes(struct sidl_buffer *summary, struct sidl_reader next)
{
    struct welcomes ours, theirs;
    sidl_get(&(struct sidl_reader){summary->data, summary->size, false}, &ours, sizeof ours);
    sidl_get(&next, &theirs, sizeof theirs);
    if (ours.odd != PRMI_NO_RANK)
        return;
    const bool differ =
        theirs.welcome.cohort != ours.welcome.cohort || theirs.welcome.object != ours.welcome.object;
    /* A rank's own faults say more than that it differs. */
    const bool is_astray = differ && theirs.odd != theirs.first;
    ours.odd = is_astray ? theirs.first : theirs.odd;
    prmi_welcome_narrow(&ours.welcome, theirs.welcome.window_calls, theirs.welcome.window_bytes);
    summary->size = 0;
    sidl_put(summary, &ours, sizeof ours);
    if (!is_astray)
        sidl_put(summary, next.at, next.left);
}

/* All ranks come to the same end, and to the same window. */
static void take_welcomes(struct prmi_caller *caller, struct sidl_reader summary, struct sidl_buffer *faults)
{
    struct welcomes all;
    sidl_get(&summary, &all, sizeof all);
    sidl_put(faults, summary.at, summary.left);
    if (all.odd != PRMI_NO_RANK && summary.left == 0)
        prmi_fault_say(faults, PRMI_FAULT_RANK,
                       "caller ranks 0 and %d have reached different objects: the URLs are not those of one "
                       "parallel object.",
                       all.odd);
    prmi_welcome_narrow(&caller->welcome, all.welcome.window_calls, all.welcome.window_bytes);
}

static void take_connecting_verdict(struct prmi_ballot *ballot)
{
    struct prmi_caller *caller = SIDL_OWNER_OF(ballot, struct prmi_caller, connecting);
    struct sidl_buffer faults = {0};
    if (ballot->is_void)
        prmi_fault_say(&faults, PRMI_FAULT_LOST, "another rank of this cohort was lost while it connected.");
    else
        take_welcomes(caller, prmi_bytes_of(&ballot->result), &faults);
    prmi_ballot_clear(ballot);
    if (prmi_faulty(&faults)) {
        caller->refusal = faults;
        prmi_caller_break(caller, prmi_bytes_of(&faults));
    } else {
        confirm(caller);
    }
    prmi_caller_tidy_soon(caller);
}

static void cast_welcome(struct prmi_caller *caller)
{
    const int32_t rank = caller->opening.caller;
    const struct sidl_reader faults = prmi_bytes_of(&caller->faults);
    const struct welcomes mine = {caller->welcome, rank, faults.left > 0 ? rank : PRMI_NO_RANK};
    /* A fault that is cut short is raised as a lack of memory. */
    const struct {
        struct welcomes mine;
        uint8_t fault;
    } lacking = {{caller->welcome, rank, rank}, 0};
    struct sidl_buffer share = {0};
    sidl_put(&share, &mine, sizeof mine);
    sidl_put(&share, faults.at, faults.left);
    caller->connecting.decided = take_connecting_verdict;
    cast(caller, PRMI_ON_CONNECTING,
         share.failed ? sidl_reader_of(&lacking, sizeof mine + 1) : prmi_bytes_of(&share), merge_welcomes,
         &caller->connecting);
    sidl_buffer_free(&share);
}

void prmi_caller_vote_on_connecting(struct prmi_caller *caller)
{
    if (caller->has_voted_on_connecting || !caller->is_dialled)
        return;
    caller->has_voted_on_connecting = true;
    if (!caller->tree && prmi_faulty(&caller->faults)) {
        sidl_put(&caller->refusal, prmi_bytes_of(&caller->faults).at, prmi_bytes_of(&caller->faults).left);
        return;
    }
    if (!caller->tree) {
        confirm(caller);
        prmi_caller_tidy_soon(caller);
        return;
    }
    cast_welcome(caller);
}

/* Takes the furthest of each number. */
static void advance_standing(struct prmi_standing *standing, struct sidl_reader bytes)
{
    struct prmi_standing other;
    sidl_get(&bytes, &other, sizeof other);
    standing->settled = MAX(standing->settled, other.settled);
    standing->failed = MAX(standing->failed, other.failed);
    standing->oneways = MAX(standing->oneways, other.oneways);
}

static void merge_standings(struct sidl_buffer *summary, struct sidl_reader next)
{
    struct prmi_standing standing = {0};
    advance_standing(&standing, prmi_bytes_of(summary));
    advance_standing(&standing, next);
    summary->size = 0;
    sidl_put(summary, &standing, sizeof standing);
}

static void take_loss_verdict(struct prmi_ballot *ballot)
{
    struct prmi_caller *caller = SIDL_OWNER_OF(ballot, struct prmi_caller, losing);
    advance_standing(&caller->standing, prmi_bytes_of(&ballot->result));
    if (ballot->is_void)
        caller->standing.oneways = 0;
    prmi_ballot_clear(ballot);
    prmi_caller_write_off(caller);
    prmi_caller_tidy_soon(caller);
}

void prmi_caller_vote_on_loss(struct prmi_caller *caller)
{
    if (caller->has_voted_on_loss || !caller->is_dialled)
        return;
    caller->has_voted_on_loss = true;
    const struct prmi_caller_lane *lane = caller->lanes;
    while (lane && lane->number > 0)
        lane = lane->next;
    caller->standing.settled = lane ? lane->ring.head : 0;
    if (!caller->tree)
        return;
    /* Where the others vote only inside the library, waiting for them sooner than they would wait themselves
     * could keep them in a barrier. */
    const uint64_t under_way = lane ? lane->ring.tail - lane->ring.head : 0;
    caller->standing.oneways = caller->oneways;
    if (prmi_tree_needs_caller(caller->tree) && under_way < caller->welcome.window_calls)
        caller->standing.oneways += caller->welcome.window_calls - under_way;
    caller->losing.decided = take_loss_verdict;
    cast(caller, PRMI_ON_LOSS, sidl_reader_of(&caller->standing, sizeof caller->standing), merge_standings,
         &caller->losing);
}

enum prmi_fate prmi_caller_fate(const struct prmi_caller *caller)
{
    if (!caller->tree || caller->gives_up_alone)
        return PRMI_FATE_RAISED;
    if (caller->has_voted_on_loss && caller->oneways < caller->standing.oneways)
        return PRMI_FATE_WRITTEN_OFF;
    return caller->has_voted_on_loss && !caller->losing.vote ? PRMI_FATE_RAISED : PRMI_FATE_OPEN;
}

void prmi_call_vote_on_results(const struct prmi_call *call, struct sidl_reader faults,
                               struct prmi_ballot *ballot)
{
    const struct prmi_caller *caller = call->lane->caller;
    const struct prmi_vote_id id =
        prmi_vote_id_of(PRMI_ON_RESULTS, caller->opening.uuid, call->lane->number, call->sequence);
    prmi_vote_cast_lowest(caller->tree, &id, faults, ballot);
    prmi_tree_flush(caller->tree);
}

/* Unpacking runs user code, and makes proxies that need all ranks; a sum of integers may overflow on one. */
bool prmi_call_has_vote(const struct prmi_call *call)
{
    const struct prmi_entry *entry = call->entry;
    if (call->is_independent || !call->lane->caller->tree)
        return false;
    return entry->traits.returns_references ||
           (entry->traits.returns_copies && !(entry->method->flags & SIDL_METHOD_RELAXED)) ||
           (entry->traits.returns_integers && call->mode == PRMI_SYNCHRONOUS &&
            (call->is_lost || (call->plan && call->plan->back && call->plan->back->may_combine)));
}
