/* What the ranks of a caller settle among themselves: that all have connected, where a loss takes effect, and
 * that all can take a result.
 */
#include "prmi/caller/caller.h"

#include <sys/param.h>

static void cast(struct prmi_caller *caller, enum prmi_topic topic, struct sidl_reader bytes,
                 struct prmi_ballot *ballot)
{
    const struct prmi_vote_id id = prmi_vote_id_of(topic, caller->opening.uuid, 0, 0);
    prmi_vote_cast(caller->tree, &id, bytes, ballot);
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

/* Each rank has cast its welcome, and then any faults. All come to the same end, and to the same window. */
static void compare_welcomes(struct prmi_caller *caller, struct sidl_reader shares,
                             struct sidl_buffer *faults)
{
    struct prmi_welcome first = {0};
    while (shares.left > 0 && !prmi_faulty(faults)) {
        const uint32_t rank = sidl_get_u32(&shares);
        struct sidl_reader share = sidl_get_block(&shares);
        struct prmi_welcome welcome;
        sidl_get(&share, &welcome, sizeof welcome);
        first = rank == 0 ? welcome : first;
        sidl_put(faults, share.at, share.left);
        if (share.left == 0 && (welcome.cohort != first.cohort || welcome.object != first.object))
            prmi_fault_say(
                faults, PRMI_FAULT_RANK,
                "caller ranks 0 and %u have reached different objects: the URLs are not those of one "
                "parallel object.",
                rank);
        prmi_welcome_narrow(&caller->welcome, welcome.window_calls, welcome.window_bytes);
    }
}

static void take_connecting_verdict(struct prmi_ballot *ballot)
{
    struct prmi_caller *caller = SIDL_OWNER_OF(ballot, struct prmi_caller, connecting);
    struct sidl_buffer faults = {0};
    if (ballot->is_void)
        prmi_fault_say(&faults, PRMI_FAULT_LOST, "another rank of this cohort was lost while it connected.");
    else
        compare_welcomes(caller, prmi_bytes_of(&ballot->result), &faults);
    prmi_ballot_clear(ballot);
    if (prmi_faulty(&faults)) {
        caller->refusal = faults;
        prmi_caller_break(caller, prmi_bytes_of(&faults));
    } else {
        confirm(caller);
    }
    prmi_caller_tidy_soon(caller);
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
    struct sidl_buffer share = {0};
    sidl_put(&share, &caller->welcome, sizeof caller->welcome);
    sidl_put(&share, prmi_bytes_of(&caller->faults).at, prmi_bytes_of(&caller->faults).left);
    caller->connecting.decided = take_connecting_verdict;
    cast(caller, PRMI_ON_CONNECTING, prmi_bytes_of(&share), &caller->connecting);
    sidl_buffer_free(&share);
}

static void take_loss_verdict(struct prmi_ballot *ballot)
{
    struct prmi_caller *caller = SIDL_OWNER_OF(ballot, struct prmi_caller, losing);
    for (struct sidl_reader shares = prmi_bytes_of(&ballot->result); shares.left > 0;) {
        struct prmi_standing standing;
        sidl_get_u32(&shares);
        struct sidl_reader share = sidl_get_block(&shares);
        sidl_get(&share, &standing, sizeof standing);
        caller->standing.settled = MAX(caller->standing.settled, standing.settled);
        caller->standing.failed = MAX(caller->standing.failed, standing.failed);
        caller->standing.oneways = MAX(caller->standing.oneways, standing.oneways);
    }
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
    cast(caller, PRMI_ON_LOSS, sidl_reader_of(&caller->standing, sizeof caller->standing), &caller->losing);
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
    prmi_vote_cast(caller->tree, &id, faults, ballot);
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
