/* One callee rank's state machines: sessions with their pending queues, the order, and the outcome.
 *
 * They do no I/O but through channels, run no user code, and never wait. All of it needs the loop's lock. */
#ifndef PRMI_CALLEE_STATE_H
#define PRMI_CALLEE_STATE_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "prmi/callee/rendezvous.h"
#include "prmi/callee/report/status.h"
#include "prmi/plan/caller_layouts.h"
#include "prmi/plan/plan.h"
#include "prmi/plan/receiver.h"
#include "prmi/plan/sender.h"
#include "prmi/target/target.h"
#include "prmi/tree/vote.h"
#include "prmi/wire/method.h"
#include "prmi/wire/ring.h"
#include "prmi/wire/summary.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/io/loop.h"

enum { PRMI_MOST_CHILDREN = 32, PRMI_TOMBSTONES = 64 };

/* What one rank, or the subtree of one child, made of a call. */
struct prmi_result {
    struct sidl_buffer faults;
    struct sidl_buffer
        reductions; /* for each rank, or range of ranks that is folded: u32 the first, a block */
    struct sidl_buffer
        shapes; /* for each rank whose parallel results have new bounds: u32 the rank, a block */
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
    bool has_lost_results;
    uint16_t epoch;
    uint64_t plan_id;
    struct prmi_plan *plan;
    struct prmi_ballot ballot;
    struct prmi_summary summary;
    struct prmi_caller_layouts caller_layouts;
    struct sidl_buffer failure;
    struct sidl_buffer values; /* the arguments; once it has run, the results */
    struct sidl_cause cause;
    struct prmi_receiver receiver;
    struct prmi_result result, *results;
    struct redist_view *views; /* of the parallel results; their arrays follow in the same memory */
    struct sidl__array **arrays;
    struct prmi_hold *hold;
    double began, arrived; /* for traces */
    struct prmi_pending *next_spare;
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
    uint64_t horizon;      /* of prmi_poll */
    uint64_t told_ready, told_gathered, told_children, told_callers;
    uint64_t child_ready[PRMI_MOST_CHILDREN], child_gathered[PRMI_MOST_CHILDREN];
    uint64_t probed; /* one more than the last call whose stall was looked into */
    bool is_running, is_listed, is_dirty;
    struct prmi_plan *plans, *retired; /* the second on rank 0, for their offers */
    uint64_t last_plan;
    uint32_t announced;
    uint64_t
        excused; /* until the calls before this have had their outcomes, no serve loop waits for the lane's */
    struct sidl_timer excuse;
    struct prmi_independent_call
        *independent_calls; /* independent calls that wait for earlier collective ones */
    struct prmi_pending *spares;
    struct sidl_task advance;
    struct prmi_lane *sibling, *prev, *next, *next_dirty;
};

/* The channel to one caller rank. It has no channel before that rank has dialled, or after it has gone. */
struct prmi_remote_caller {
    UT_hash_handle hh;
    struct prmi_session *session;
    struct sidl_channel *channel;
    int32_t rank;
    bool is_leaving, has_left;
    uint64_t process;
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

/* What a callee rank knows of one parallel proxy. */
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
    bool is_foreign, is_lost, is_dropped, is_due, is_slow;
    struct prmi_remote_caller *remotes;
    struct prmi_lane *lanes;
    struct prmi_entry *entries;
    struct prmi_pin *pins;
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

/* One entry of the go stream. */
struct prmi_step {
    enum prmi_step_kind kind;
    struct prmi_session *session; /* a reference */
    struct prmi_lane *lane;
    uint64_t first, count; /* of the calls; or how many loops end */
    uint64_t within;       /* the waiting call or the rendezvous that it belongs to, or 0 for a serve loop */
    unsigned ending;       /* enum prmi_ending */
    struct prmi_step *prev, *next;
};

struct prmi_neighbour {
    struct prmi_order *order;
    struct sidl_channel *channel;
    int32_t rank;
};

/* The ranks that run calls in one order, as one of them sees them. */
struct prmi_order {
    int32_t rank, size;
    uint64_t id;
    struct prmi_neighbour parent, children[PRMI_MOST_CHILDREN];
    int32_t child_count, end;  /* the subtree has the ranks before `end` */
    bool is_joined;            /* the parent has answered */
    bool is_ending;            /* neighbours may go */
    struct sidl_buffer broken; /* faults, once a rank is lost */
    uint64_t changes;          /* grows whenever there may be something new to run */

    struct prmi_session *sessions;
    uint64_t tombstones[PRMI_TOMBSTONES];
    size_t dropped;
    struct prmi_lane *listed; /* those with calls to pick, or to run early, in turn */
    struct prmi_session *due; /* on rank 0: to be retired */
    struct prmi_step *steps, *spare_step;
    uint64_t taken;     /* calls and retirements of the go stream */
    uint64_t last_loop; /* after which some rank has ended; UINT64_MAX while none has */
    /* On rank 0: the loops that some rank wants ended; and one more than the stops that were used up before
     * the last that came in a poll. */
    uint64_t stop, interrupt, kept_stop;
    const struct prmi_pending *preceding; /* on rank 0: being planned anew, and to run before any other */
    struct sidl_timer precedence;
    struct prmi_rendezvous rendezvous;
    struct prmi_vote *votes;
    size_t departed, owed, unsent;
    uint64_t ran;
    uint64_t batch;
    double picked_at;

    struct sidl_buffer up, down, scratch;
    struct prmi_lane *dirty;
    struct sidl_task flush;
    struct prmi_probe *probes;
};

static inline struct prmi_pending *prmi_lane_at(const struct prmi_lane *lane, uint64_t sequence)
{
    return *(struct prmi_pending **)prmi_ring_at(&lane->ring, sequence, sizeof(void *));
}

static inline struct prmi_party prmi_session_party(const struct prmi_session *session)
{
    return (struct prmi_party){true, session->order->rank, session->callers, session->order->size};
}

/* tree.c */

enum prmi_record_kind {
    /* Up */
    PRMI_UP_HELLO = 1, /* the sequence is the child's rank */
    PRMI_UP_DIGEST,    /* a summary; the failure as a block; offers */
    PRMI_UP_READY,
    PRMI_UP_RESULT, /* blocks: faults, reductions, shapes; perhaps a summary */
    PRMI_UP_RAN,
    PRMI_UP_VOTE,       /* vote.c */
    PRMI_UP_ATTENDANCE, /* rendezvous.c */
    /* Up to rank 0, unchanged */
    PRMI_UP_FAIL, /* faults */
    PRMI_UP_LOST, /* faults; the flags say that the session is counted */
    PRMI_UP_STOP, /* these two name a loop */
    PRMI_UP_INTERRUPT,
    PRMI_UP_KEPT_STOP,
    PRMI_UP_LAST_LOOP,
    PRMI_UP_DISMISS, /* a rendezvous */
    PRMI_UP_EXCUSE,
    PRMI_UP_QUERY,   /* u32: the caller rank that asks */
    PRMI_UP_WAITING, /* stall.c */
    /* Down */
    PRMI_DOWN_HELLO,
    PRMI_DOWN_PLAN, /* as in a PRMI_PLAN */
    PRMI_DOWN_ACCEPT,
    PRMI_DOWN_VALID_IDS, /* those that the call gave its objects, even if it is refused */
    PRMI_DOWN_INQUIRY,   /* has any rank run this relaxed call? */
    PRMI_DOWN_REFUSE,    /* faults */
    PRMI_DOWN_STEP,      /* u64 count, u64 within, u64 ending; the flags are the kind */
    PRMI_DOWN_VERDICT,
    PRMI_DOWN_RENDEZVOUS,
    PRMI_DOWN_LAST_LOOP,
    PRMI_DOWN_EXCUSE,
    PRMI_DOWN_OUTCOME, /* an outcome */
    PRMI_DOWN_SETTLED,
    PRMI_DOWN_DROP, /* a block of faults; a sidl_waiter; then u8 a lane and u64 its limit, for each */
    PRMI_DOWN_PROBE,
    PRMI_DOWN_REPORT, /* u32 the caller rank; a text */
    /* Both ways */
    PRMI_TREE_BROKEN /* faults */
};

/* A message of the tree is any number of these, each followed by `size` bytes. */
struct prmi_record {
    uint8_t kind, lane, flags, unused[5];
    unsigned char uuid[PRMI_UUID_SIZE];
    uint64_t sequence, size;
};

/* Makes a zeroed order one rank of `size`, in a tree of that fan-out. */
void prmi_order_start(struct prmi_order *order, int32_t rank, int32_t size, int32_t fan_out, uint64_t id);
/* The handler for the channel to `parent.rank`; its context is &order->parent. */
extern const struct sidl_channel_handler prmi_tree_handler;
void prmi_tree_join(struct prmi_order *order, struct sidl_channel *to_parent);
/* Takes a channel that a child has opened. */
bool prmi_tree_accept(struct prmi_order *order, struct sidl_channel *channel);
/* Adds a record for the parent or, by its kind, for the children. `session` may be NULL. */
void prmi_tree_post(struct prmi_order *order, struct prmi_record record, const struct prmi_session *session,
                    struct sidl_reader first, struct sidl_reader second);
/* Makes room in `up` or `down` for a large record. False, and no harm is done, if there is none. */
bool prmi_tree_reserve(const struct prmi_order *order, struct sidl_buffer *to, size_t size);
/* Posts a record about a lane. */
void prmi_lane_post(const struct prmi_lane *lane, enum prmi_record_kind kind, unsigned flags,
                    uint64_t sequence, struct sidl_reader bytes);
/* Has a record for rank 0 sent there, or handles it here. */
void prmi_tree_tell_root(struct prmi_order *order, struct prmi_record record,
                         const struct prmi_session *session, struct sidl_reader bytes);
/* Says that the lane's cursors have moved. */
void prmi_lane_touch(struct prmi_lane *lane);
/* Sends what has gathered. The loop does it too, at the end of a turn. */
void prmi_order_flush(struct prmi_order *order);
/* Breaks the order, because this rank has no memory to stay in step. */
void prmi_order_starve(struct prmi_order *order);

/* session.c */

/* Takes the channel into its proxy's session, which keeps a reference to the target's object. False after a
 * fault. */
bool prmi_session_open(struct prmi_order *order, struct prmi_target *target, struct sidl_channel *channel,
                       const struct prmi_opening *opening, struct sidl_buffer *faults);
struct prmi_session *prmi_session_find(const struct prmi_order *order, const unsigned char uuid[]);
void prmi_session_release(struct prmi_session *session);
/* It is made if need be; NULL if it cannot be. */
struct prmi_lane *prmi_session_lane(struct prmi_session *session, uint8_t number);
struct prmi_remote_caller *prmi_session_remote(struct prmi_session *session, int32_t rank);
/* NULL for an unknown key. */
const struct prmi_entry *prmi_session_entry(struct prmi_session *session, uint64_t key);
/* Sends a message to the callers whose home this rank is. */
void prmi_session_tell_more(struct prmi_session *session, struct prmi_header header, struct sidl_reader first,
                            struct sidl_reader second);

static inline void prmi_session_tell(struct prmi_session *session, struct prmi_header header,
                                     struct sidl_reader bytes)
{
    prmi_session_tell_more(session, header, bytes, (struct sidl_reader){0});
}

void prmi_session_count(struct prmi_session *session);
/* Tells rank 0 that the session cannot go on. */
void prmi_session_lose(struct prmi_session *session, const struct sidl_buffer *faults);
void prmi_session_fail(struct prmi_session *session, enum prmi_fault_kind kind, const char *text);

/* departure.c */

/* On rank 0: names the first call of each lane that will not run. Without faults, the proxy has closed;
 * `cause` is then why, if it did so in a callback, and else NULL. */
void prmi_session_end(struct prmi_session *session, struct sidl_reader faults,
                      const struct sidl_cause *cause);
/* On rank 0: the same for a proxy that has reached only other ranks. */
void prmi_order_drop_stranger(struct prmi_order *order, const unsigned char uuid[],
                              struct sidl_reader faults);
/* Keeps a channel that comes late from opening that proxy's session. */
void prmi_order_bury(struct prmi_order *order, const unsigned char uuid[]);
/* On every rank, for that record. */
void prmi_session_drop(struct prmi_session *session, struct sidl_reader record, bool in_callback);
/* Cuts this rank's channels at once, with whatever is queued on them, and tells rank 0. */
void prmi_session_abort(struct prmi_session *session, const char *why);
/* On rank 0: has a dropped session retired once its last call has had its outcome. */
void prmi_session_check_due(struct prmi_session *session);
/* Takes the session out of its order, and gives the reference to its object, or NULL. */
void *prmi_session_retire(struct prmi_session *session);
/* Releases the objects that were kept for a reply; for all with `lane` NULL. */
void prmi_session_unpin(struct prmi_session *session, const struct prmi_lane *lane, uint64_t sequence);
/* Closes all channels with these faults, and drops what has not run. */
void prmi_order_break(struct prmi_order *order, struct sidl_reader faults);
/* Ends this rank's share of all sessions, as every rank does when it is finalized. Their objects are released
 * later. */
void prmi_order_dismiss(struct prmi_order *order);
/* The same, and closes the tree and frees all. */
void prmi_order_end(struct prmi_order *order);

/* pending.c */

/* The call of that number, which is added if need be. NULL if it is over, or cannot be held. */
struct prmi_pending *prmi_lane_pending(struct prmi_lane *lane, uint64_t sequence);
void prmi_pending_free(struct prmi_pending *call);
void prmi_lane_free(struct prmi_lane *lane);
void prmi_take_header(struct prmi_remote_caller *remote, struct prmi_lane *lane, const void *bytes,
                      size_t size);
struct sidl_sink *prmi_take_piece(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                                  struct sidl_reader message, size_t size);
void prmi_take_digest(struct prmi_lane *lane, int32_t child, uint64_t sequence, struct sidl_reader record);
/* Tells rank 0 that this rank cannot run the call. The first frees the faults. */
void prmi_pending_fail(struct prmi_pending *call, struct sidl_buffer *faults);
void prmi_pending_fail_with(struct prmi_pending *call, enum prmi_fault_kind kind, const char *text);

/* planning.c */

/* Creates the call's arrays as soon as its plan is known, so that pieces go straight into them. */
void prmi_pending_bind(struct prmi_pending *call);
/* On rank 0, when the call is judged: names its plan, unless all callers have used one that is still kept. */
void prmi_pending_plan(struct prmi_pending *call, struct sidl_buffer *faults);
/* On rank 0, when it is next to run and the object has other parts than its plan. */
void prmi_pending_replan(struct prmi_pending *call);
/* For a call whose `epoch` is not 0, when pieces have come or it has failed. */
void prmi_pending_follow_plan(struct prmi_pending *call);
void prmi_pending_end_planning(struct prmi_pending *call);
void prmi_take_plan_record(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_take_inquiry(struct prmi_lane *lane, uint64_t sequence);
/* Frees the retired plans that callers who have heard of that many no longer use. */
void prmi_lane_forget_plans(struct prmi_lane *lane, uint32_t heard);

/* ready.c */

/* Moves the cursors as far as they can go. */
void prmi_lane_advance(struct prmi_lane *lane);
/* The same at the end of the turn, so that the calls of a oneway stream share the work. */
void prmi_lane_advance_soon(struct prmi_lane *lane);
/* Whether this rank has all that it needs for the call. */
bool prmi_pending_is_here(const struct prmi_pending *call);
/* Answers the call without running it. On rank 0, tells the others too. */
void prmi_pending_refuse(struct prmi_pending *call, struct sidl_reader faults);
void prmi_take_valid_ids(struct prmi_lane *lane, uint64_t sequence);
void prmi_take_acceptance(struct prmi_lane *lane, uint64_t sequence);
void prmi_take_failure(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader faults);

/* order.c */

/* Whether ranks run the method's calls without a go. */
static inline bool prmi_may_run_early(const struct prmi_entry *entry, const struct prmi_order *order)
{
    return (entry->method->flags & SIDL_METHOD_RELAXED) && order->size > 1 &&
           !entry->traits.takes_references && !entry->traits.returns;
}

/* In place of an origin: the release of an object that this cohort has passed to another. */
enum { PRMI_FOR_RELEASE = 2 };

/* What a thread may run. */
struct prmi_filter {
    uint64_t within; /* only callbacks of this waiting call, or of this rendezvous; 0 in a serve loop */
    uint64_t origin; /* with a rendezvous's `within`: whose callbacks */
    bool is_poll;    /* only what was ready at prmi_order_mark */
    bool runs_early; /* relaxed calls need no go */
    const struct prmi_target *counted;
    uint64_t most; /* of the calls of `counted` */
    /* Tells the calls, by their cause or by the call that they are within, that a waiting thread will run. */
    bool (*is_claimed)(const struct sidl_cause *cause, uint64_t within);
};

enum prmi_work { PRMI_WORK_NONE, PRMI_WORK_CALL, PRMI_WORK_RETIRE, PRMI_WORK_END };

struct prmi_next {
    struct prmi_pending *call; /* which prmi_pending_finish must follow */
    void *object;              /* to be released, or NULL */
    struct prmi_motion motion; /* for what its destructor exchanges */
    unsigned ending;
};

/* Takes the next thing to do. */
enum prmi_work prmi_order_next(struct prmi_order *order, const struct prmi_filter *filter,
                               struct prmi_next *next);
/* On rank 0: adds to the go stream whatever is ready, or the end of a loop or wait. False if nothing was. */
bool prmi_order_pick(struct prmi_order *order, const struct prmi_filter *filter);
void prmi_order_close_loop(struct prmi_order *order, uint64_t within, unsigned ending);
/* On rank 0: the origin of a callback that is ready and that `suits`, or PRMI_FOR_RELEASE if that does; else
 * 0. */
uint64_t prmi_order_find_callback(const struct prmi_order *order,
                                  bool (*suits)(const void *context, uint64_t origin), const void *context);
/* On rank 0, once no serve loop will come: refuses a call that is ready and is no callback. False for none.
 */
bool prmi_order_turn_away(struct prmi_order *order);
void prmi_order_mark(struct prmi_order *order);
void prmi_take_step(struct prmi_order *order, const struct prmi_record *record, struct sidl_reader bytes);
/* Keeps the lane in or out of `listed`. */
void prmi_lane_list(struct prmi_lane *lane);
/* Drops the steps that run calls. */
void prmi_order_clear_steps(struct prmi_order *order, bool ends_too);

/* outcome.c */

/* The call has run here, and its `result`, `values`, `views` and `arrays` are filled in. `shapes` are those
 * of its parallel results, or NULL. */
void prmi_pending_finish(struct prmi_pending *call, const struct sidl_buffer *shapes);
/* Merges the subtree's results, and sends them up or, on rank 0, concludes the call. */
void prmi_pending_gather(struct prmi_pending *call);
void prmi_take_result(struct prmi_lane *lane, int32_t child, uint64_t sequence, struct sidl_reader record);
void prmi_take_outcome(struct prmi_lane *lane, uint64_t sequence, unsigned flags, struct sidl_reader outcome);
/* The calls before `sequence` have had their outcomes. */
void prmi_lane_settle(struct prmi_lane *lane, uint64_t sequence);
/* Lets serve loops end without the outcomes of the lane's calls, while that one waits for its caller. */
void prmi_take_excuse(struct prmi_lane *lane, uint64_t sequence);
void prmi_result_free(struct prmi_result *result);

/* single.c */

void prmi_take_independent(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                           struct sidl_reader message);
/* Hands the executor the independent calls whose turn has come; with `drops_the_rest`, frees the others. */
void prmi_lane_release_independent(struct prmi_lane *lane, bool drops_the_rest);

/* stall.c */

void prmi_take_query(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_take_probe(struct prmi_lane *lane, uint64_t sequence);
void prmi_take_waiting(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_take_report(struct prmi_lane *lane, uint64_t sequence, struct sidl_reader record);
void prmi_probes_free(struct prmi_order *order);
/* Adds the order's share to a status. */
void prmi_order_describe(const struct prmi_order *order, struct prmi_status *status);

#endif
