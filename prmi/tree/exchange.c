/* Casts a vote on the cohort's tree, and waits for its result. */
#include "prmi/tree/exchange.h"

#include <math.h>
#include <xxhash.h>

#include "prmi/cohort/activity.h"
#include "prmi/tree/build.h"
#include "sidl/runtime/object/upcalls.h"

/* These need the lock. Without `merge`, only the lowest rank's bytes count. */
static void cast(const struct prmi_vote_id *id, struct sidl_reader bytes, prmi_merge *merge,
                 struct prmi_ballot *ballot)
{
    struct prmi_tree *tree = prmi_cohort_tree;
    ballot->is_void = !tree;
    if (!tree)
        return;
    if (merge)
        prmi_vote_cast_summary(tree, id, bytes, merge, ballot);
    else
        prmi_vote_cast_lowest(tree, id, bytes, ballot);
    prmi_tree_flush(tree);
}

/* The result is on its way down before this rank can enter a barrier. */
static void finish(struct prmi_ballot *ballot, struct sidl_buffer *faults)
{
    struct prmi_tree *tree = prmi_cohort_tree;
    if (tree)
        prmi_tree_flush(tree);
    sidl_channel_settle();
    if (ballot->is_void && tree && prmi_faulty(&tree->broken))
        sidl_put(faults, prmi_bytes_of(&tree->broken).at, prmi_bytes_of(&tree->broken).left);
    faults->failed |= ballot->is_void && !prmi_faulty(faults);
    prmi_ballot_clear(ballot);
}

struct turn {
    struct prmi_ballot ballot;
    const bool *is_moot;
};

static bool is_over(void *context)
{
    struct turn *turn = context;
    return prmi_ballot_is_decided(&turn->ballot) || (turn->is_moot && *turn->is_moot);
}

static void report_stall(SIDL_UNUSED void *context, double seconds)
{
    if (prmi_cohort_tree)
        prmi_report_exchange_stall(prmi_cohort_tree->rank, prmi_cohort_tree->size, seconds);
}

static void vote(struct prmi_scope *scope, struct sidl_reader mine, prmi_merge *merge,
                 struct sidl_buffer *all, sidl_BaseInterface *ex)
{
    struct prmi_exchanges *exchanges = SIDL_OWNER_OF(scope, struct prmi_exchanges, scope);
    struct turn turn = {.is_moot = exchanges->is_moot};
    struct sidl_buffer faults = {0};
    const struct sidl_wait wait = {is_over, report_stall, &turn, .seconds = INFINITY,
                                   .place = XXH3_64bits(&exchanges->id, sizeof exchanges->id)};
    sidl_loop_lock();
    cast(&exchanges->id, mine, merge, &turn.ballot);
    exchanges->id.round++;
    if (!sidl_upcalls_loaded()->wait(&wait))
        prmi_fault_say(&faults, PRMI_FAULT_INTERRUPTED,
                       "prmi_interrupt has ended the wait for the other ranks.");
    else if (!prmi_ballot_is_decided(&turn.ballot))
        prmi_fault_say(&faults, PRMI_FAULT_LOST, "what it was for has been lost.");
    *all = turn.ballot.result;
    turn.ballot.result = (struct sidl_buffer){0};
    finish(&turn.ballot, &faults);
    sidl_loop_unlock();
    if (prmi_faulty(&faults))
        prmi_fault_raise(faults.data, faults.size, "an exchange within the cohort", NULL, ex);
    sidl_buffer_free(&faults);
}

void prmi_exchanges_start(struct prmi_exchanges *exchanges, struct prmi_vote_id id)
{
    *exchanges = (struct prmi_exchanges){{vote}, .id = id};
}

bool prmi_vote_is_unanimous(const struct prmi_vote_id *id, bool is_in_favour)
{
    struct prmi_ballot ballot = {0};
    struct sidl_buffer faults = {0};
    sidl_loop_lock();
    cast(id, sidl_reader_of("", !is_in_favour), NULL, &ballot);
    sidl_loop_wait(prmi_ballot_is_decided, &ballot, INFINITY);
    const bool is_carried = !ballot.is_void && ballot.result.size == 0;
    finish(&ballot, &faults);
    sidl_loop_unlock();
    sidl_buffer_free(&faults);
    return is_carried;
}
