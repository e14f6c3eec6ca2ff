/* What one callee rank knows: an order has sessions, a session has lanes, and a lane has pending calls.
 *
 * The files of this folder are state machines on it, which do no I/O but through channels, run no user code,
 * never wait, and need the loop's lock. Messages and the executor enter in dispatch/, and each file calls
 * only those after it:
 *
 *     pending, ready, outcome, departure, order, rendezvous, independent, planning, waves, refusal, session,
 *     records, lifetime, plan_vote
 *
 * An event goes back up in three ways only: prmi_lane_advance_soon and prmi_session_lose, which defer it to
 * the loop, and the tree's calls of its owner (dispatch/from_tree.c). */
#ifndef PRMI_CALLEE_STATE_H
#define PRMI_CALLEE_STATE_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "prmi/plan/plan.h"
#include "prmi/plan/receiver.h"
#include "prmi/plan/sender.h"
#include "prmi/planning/verdict.h"
#include "prmi/target/target.h"
#include "prmi/tree/vote.h"
#include "prmi/wire/method.h"
#include "prmi/wire/ring.h"
#include "prmi/wire/summary.h"
#include "prmi/wire/topics.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/rmi/instances.h"

enum { PRMI_DROPPED_IDS = 64 };

/* What one rank, or the subtree of one child, made of a call. */
struct prmi_result {
    struct sidl_buffer faults;
    /* A list of u32 a rank, and a block: of that rank, or of a folded range that begins with it. */
    struct sidl_buffer reductions;
    bool is_reshaped; /* some rank's parallel results have other bounds or parts than its last */
    bool is_marked;
    struct prmi_summary marks; /* of the values that must be equal */
    int32_t child;
    struct prmi_result *next;
};

/* Lets the thread that ran a call watch its parallel results leave. */
struct prmi_hold {
    bool is_answered;
    bool is_excused;            /* the outcome waits for the caller, and the thread does not */
    struct prmi_sender *sender; /* a reference, or NULL */
};

/* A call, from its first message to its outcome. */
struct prmi_pending {
    struct prmi_lane *lane;
    uint64_t sequence;
    const struct prmi_entry *entry; /* from the first partner's header, as are the mode, values and cause */
    enum prmi_mode mode;
    int32_t headers, digests; /* from partners; from children */
    bool has_values;
    bool is_failed;   /* this rank cannot run it, and has told rank 0 */
    bool is_refused;  /* no rank will run it, and its callers know */
    bool is_owed;     /* it ran in the order, so a serve loop waits for its outcome */
    bool is_answered; /* early, being relaxed */
    bool is_accepted; /* rank 0 has judged it, and its plan holds */
    bool owes_vote;   /* on the pieces of its new plan */
    bool is_held;     /* on rank 0: by a vote */
    bool keeps_plan;  /* on rank 0: although the object has other parts now */
    bool wants_plan;  /* on rank 0: it is held until a planning has made one */
    bool awaits_turn; /* on rank 0: a planning has failed, by parts that earlier calls may yet change */
    bool has_lost_results, has_sent_results;
    enum prmi_way_back {
        PRMI_WAY_BACK_OPEN,
        PRMI_WAY_BACK_WANTED,
        PRMI_WAY_BACK_NEW,
        PRMI_WAY_BACK_FAILED
    } way_back;
    uint16_t epoch;
    uint64_t plan_id;
    struct prmi_plan *plan;
    struct prmi_hold *hold;
    struct prmi_pending *next_spare;
    double began, arrived;     /* for traces */
    struct sidl_buffer values; /* the arguments; once it has run, the results */
    struct sidl_cause cause;
    struct sidl_buffer failure;
    struct prmi_result *results, result;
    /* A stream has hundreds of calls pending, so what a small one never touches comes last. */
    struct prmi_receiver receiver;
    struct prmi_ballot ballot;
    struct prmi_summary summary;
    struct redist_view *views; /* of the parallel results; their arrays follow in the same memory */
    struct sidl__array **arrays;
    struct prmi_layout *returned;
};

/* One sequence of a proxy's calls. The ring holds those without an outcome, and each cursor is the first call
 * that has not come so far. */
struct prmi_lane {
    struct prmi_session *session;
    uint8_t number;
    struct prmi_ring ring; /* of pointers */
    uint64_t reported;     /* the digests of the subtree are in; on rank 0, judged */
    uint64_t ready;        /* in the whole subtree */
    uint64_t picked;       /* on rank 0 */
    uint64_t ran;          /* on this rank */
    uint64_t gathered;     /* run in the whole subtree */
    uint64_t limit;        /* the first call that will not run; UINT64_MAX while the session lasts */
    uint64_t poll_end;     /* where `ready` stood when prmi_poll began */
    uint64_t told_ready, told_gathered, told_children, told_callers;
    uint64_t child_ready[PRMI_MOST_CHILDREN], child_gathered[PRMI_MOST_CHILDREN];
    /* One more than the last call: with PRMI_CALL_LEFT, until rank 0 is told; that the callers have heard
     * that of; and that has had a planning which did not find all callers waiting. */
    uint64_t left, told_left, replanned;
    uint64_t probed; /* one more than the last call whose stall was looked into */
    bool is_running, is_listed, is_dirty;
    bool wants_planning; /* on rank 0: some call may want a plan, or a way back */
    struct prmi_plan *plans;
    uint64_t last_plan;
    struct prmi_waves *waves; /* from its first planning on */
    /* No serve loop waits for the lane's outcomes until the calls before this have had theirs. */
    uint64_t excused;
    struct sidl_timer excuse, planning_excuse;       /* for callbacks; on rank 0, for a way back */
    struct prmi_independent_call *independent_calls; /* that wait for earlier collective ones */
    struct prmi_pending *spares;
    struct sidl_task advance;
    struct prmi_lane *sibling, *prev, *next, *next_dirty;
};

/* A lane's planning, as waves.h describes it. */
struct prmi_waves {
    struct prmi_lane *lane;
    struct prmi_planner *planner;   /* NULL between plannings */
    struct prmi_planning_head head; /* of the present wave */
    int32_t missing;                /* reports */
    struct prmi_report report;
    int64_t *records;   /* those of each survey, as this rank, each of its callers and each child has reported
                           them */
    bool *has_reported; /* each of those, in the present wave */

    /* On rank 0: */
    struct prmi_verdicts verdicts;
    bool may_share;
    bool is_early;          /* it began before the lane's earlier calls had run */
    double unsettled_since; /* the callee's ranks have had different parts; 0 if they have not */
};

/* One caller rank. It has no channel before that rank has dialled, or after it has gone. */
struct prmi_remote_caller {
    UT_hash_handle hh;
    struct prmi_session *session;
    struct sidl_channel *channel;
    int32_t rank;
    bool is_leaving, has_left;
    uint64_t process;
    struct sidl_offers offers;
    uint64_t headers[2]; /* one more than the number of its last call, and of its last callback */
    struct prmi_outgoing *waiting;
};

/* An object in a reply, kept until the caller has connected to it. */
struct prmi_pin {
    void *object;
    uint64_t sequence;
    uint8_t lane;
    struct prmi_pin *next;
};

/* What a callee rank knows of one proxy. */
struct prmi_session {
    UT_hash_handle hh;
    unsigned char uuid[PRMI_UUID_SIZE];
    size_t references;
    struct prmi_order *order;
    struct prmi_target *target; /* NULL, like `object`, once it is retired */
    void *object;
    const struct sidl_type *type;
    enum prmi_role role;
    int32_t callers;
    uint64_t cohort;
    struct prmi_ranks partners, dependents;
    bool is_counted; /* among its target's proxies: a client's only once all its ranks have connected */
    bool is_foreign; /* its channels are another protocol's */
    bool is_lost;    /* this rank has told rank 0 so, or is about to */
    bool is_dropped; /* its channels have closed, and its lanes have their limits */
    bool is_due;     /* on rank 0: to be retired */
    bool is_slow;    /* its callers did not keep up with the last large result */
    struct prmi_remote_caller *remotes;
    struct prmi_lane *lanes;
    struct prmi_entry *entries;
    struct prmi_pin *pins;
    size_t independent_calls;           /* that are not answered */
    struct prmi_independent_call *held; /* those that have run, and wait for their callbacks */
    struct sidl_task report_loss;
    struct sidl_buffer loss;
    struct prmi_session *next_due;
};

enum prmi_step_kind { PRMI_STEP_CALLS, PRMI_STEP_RETIRE, PRMI_STEP_END };

/* What the end of a serve loop tells. */
enum prmi_ending {
    PRMI_END_DESERTED = 1, /* the object's last proxy has gone */
    PRMI_END_STOPPED = 2,  /* or, for a poll, a stop is waiting */
    PRMI_END_INTERRUPTED = 4
};

/* One entry of the stream in which rank 0 says what all ranks do next. */
struct prmi_step {
    enum prmi_step_kind kind;
    struct prmi_session *session; /* a reference */
    struct prmi_lane *lane;
    uint64_t first, count; /* of the calls; or how many loops end */
    uint64_t within;       /* the waiting call or the rendezvous that it belongs to, or 0 for a serve loop */
    unsigned ending;       /* enum prmi_ending */
    struct prmi_step *prev, *next;
};

/* Where the ranks of a subtree wait. */
struct prmi_attendance {
    uint64_t place; /* as in a sidl_wait */
    uint64_t is_scattered;
};

struct prmi_rendezvous {
    uint64_t number;
    uint64_t origin; /* whose callback it is for, or PRMI_FOR_RELEASE */
    uint64_t taken;  /* rank 0's count of steps: a rank that has taken fewer is not where it is needed */
    bool is_open;
    bool is_wanted; /* the last one ended without its callback having run */
    bool is_overdue;
    int32_t present; /* of this rank and its children's subtrees */
    struct prmi_attendance attendance;
    struct sidl_timer grace;
};

/* The ranks that run calls in one order, as one of them sees them. */
struct prmi_order {
    struct prmi_tree tree;
    uint64_t changes; /* grows whenever there may be something new to run */

    struct prmi_session *sessions;
    uint64_t dropped_ids[PRMI_DROPPED_IDS]; /* the start of the last dropped sessions' ids */
    size_t dropped;
    struct prmi_lane *listed; /* those with calls to pick, or to run early, in turn */
    struct prmi_session *due; /* on rank 0: to be retired */
    struct prmi_step *steps, *spare_step;
    uint64_t taken;     /* calls and retirements of the steps so far */
    uint64_t last_loop; /* after which some rank has ended; UINT64_MAX while none has */
    /* On rank 0: the loops that some rank wants ended; and one more than the stops that were used up before
     * the last that came in a poll. */
    uint64_t stop, interrupt, kept_stop;
    const struct prmi_pending *preceding; /* on rank 0: being planned anew, and to run before any other */
    struct sidl_timer precedence;
    struct prmi_rendezvous rendezvous;
    size_t departed; /* on rank 0: clients that have gone, and that no serve loop has counted yet */
    size_t owed;     /* calls with `is_owed` */
    size_t unsent;   /* pieces of results that wait for their caller's channel */
    uint64_t ran;
    uint64_t batch; /* on rank 0: the most calls that the last step could have */
    double picked_at;

    struct sidl_buffer scratch;
    struct prmi_lane *dirty;                 /* those whose cursors have moved since the last flush */
    void (*advance)(struct sidl_task *task); /* for each lane's task of that name */
    struct prmi_probe *probes;
};

static inline struct prmi_pending *prmi_lane_at(const struct prmi_lane *lane, uint64_t sequence)
{
    return *(struct prmi_pending **)prmi_ring_at(&lane->ring, sequence, sizeof(void *));
}

static inline bool prmi_lane_is_planning(const struct prmi_lane *lane)
{
    return lane->waves && lane->waves->planner;
}

/* Whether the outcome of a call that has run may wait for a planning. */
static inline bool prmi_session_plans_results(const struct prmi_session *session)
{
    for (const struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
        if (prmi_lane_is_planning(lane) && lane->ring.head < lane->ran)
            return true;
    return false;
}

static inline struct prmi_order *prmi_order_on(struct prmi_tree *tree)
{
    return SIDL_OWNER_OF(tree, struct prmi_order, tree);
}

/* Whether ranks run the method's calls without a step. */
static inline bool prmi_may_run_early(const struct prmi_entry *entry, const struct prmi_order *order)
{
    return (entry->method->flags & SIDL_METHOD_RELAXED) && order->tree.size > 1 &&
           !entry->traits.takes_references && !entry->traits.returns;
}

/* Whether this rank has all that it needs for the call. */
static inline bool prmi_pending_is_here(const struct prmi_pending *call)
{
    if (call->is_refused || call->is_failed || call->sequence < call->lane->ran + call->lane->is_running)
        return true;
    return call->entry && (!prmi_has_plans(&call->entry->traits) ||
                           (prmi_receiver_is_whole(&call->receiver) && call->plan->key == call->entry->key));
}

/* Has prmi_lane_advance run at the end of the loop's turn. The calls of a oneway stream share that work. */
static inline void prmi_lane_advance_soon(struct prmi_lane *lane)
{
    if (!lane->advance.queued)
        sidl_task_defer(&lane->advance);
}

#endif
