/* One caller rank's side of a proxy: its channels, its windows, and its calls on their way.
 *
 * It does no I/O but through channels, runs no user code, and never waits. All of it needs the loop's lock.
 */
#ifndef PRMI_CALLER_CALLER_H
#define PRMI_CALLER_CALLER_H

#define HASH_NONFATAL_OOM 1
#include <prmi_binding.h>
#include <uthash.h>
#include <utlist.h>

#include "prmi/caller/kept.h"
#include "prmi/cohort/fault.h"
#include "prmi/plan/plan.h"
#include "prmi/plan/receiver.h"
#include "prmi/plan/sender.h"
#include "prmi/planning/planner.h"
#include "prmi/tree/vote.h"
#include "prmi/wire/method.h"
#include "prmi/wire/ring.h"
#include "prmi/wire/topics.h"
#include "prmi/wire/whole.h"
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/rmi/failures.h"

/* A call that somebody waits for, or may. Its owner fills in the first group, and zeroes the rest. */
struct prmi_call {
    const struct prmi_entry *entry;
    enum prmi_mode mode;
    struct sidl_buffer *reply; /* gets the outcome */
    /* These two are borrowed, or NULL, and only the user's thread reads them. */
    const struct prmi_place *places; /* for its parallel results, as it starts or is concluded */
    sidl_BaseInterface failure;      /* as a collective one starts: why this rank has no arguments */

    struct prmi_caller_lane *lane;
    uint64_t sequence; /* or the id of an independent call */
    uint64_t number;   /* of an independent call, among all of them, from 1 */
    bool is_independent, is_open, is_answered, is_lost;
    bool has_kept_objects;     /* its lane had when it was closed */
    unsigned flags;            /* of the reply */
    struct sidl__array **into; /* for each parameter, a reference to an array to fill, or NULL; or NULL */
    const struct redist_view *given; /* its arrays, if it is synchronous */
    struct prmi_plan *plan;
    struct prmi_sender *sender;
    struct prmi_receiver receiver;
    struct sidl_buffer faults; /* why this rank could not take the results */
    struct prmi_call *prev, *next;
};

/* What is kept of a call until it has had its outcome. */
struct prmi_sent {
    const char *name;
    struct prmi_layout *layout; /* if it was sent without a plan */
    struct prmi_plan *plan;
    struct prmi_copy *copy; /* of its arrays, or NULL */
    struct prmi_kept *kept;
    size_t charge;
    uint16_t epoch;
    bool is_shipped, has_results;
    bool is_echo; /* this rank has raised its failure already */
    bool defers;  /* what it throws is for prmi_flush */
    bool unpins;  /* nobody will take the objects that it returns */
};

/* The same for an asynchronous independent call. */
struct prmi_unanswered {
    uint64_t id, number;
    const struct sidl_method *method;
    size_t charge;
    struct sidl_buffer objects; /* references to its arguments */
    struct sidl_creditor until_answered;
    const struct sidl_cause *debtor; /* the call that owes that, while any does */
    struct prmi_unanswered *prev, *next;
};

/* The caller's end of a lane. */
struct prmi_caller_lane {
    struct prmi_caller *caller;
    uint8_t number;
    struct prmi_ring ring; /* of struct prmi_sent */
    size_t bytes;
    struct prmi_unanswered *unanswered; /* oldest first */
    size_t unanswered_calls, unanswered_bytes;
    struct prmi_call *open;
    struct prmi_plan *plans;
    struct prmi_planner *planner; /* while a planning is under way */
    unsigned attempts;            /* to pack references for the next number */
    uint64_t ahead; /* as in the last PRMI_AHEAD: earlier calls wait neither for a plan nor for bytes in the
                       window */
    struct prmi_kept *kept;
    struct sidl_creditor until_quiet;
    struct prmi_caller_lane *next;
};

/* The channel to one callee rank. */
struct prmi_remote_callee {
    UT_hash_handle hh;
    struct prmi_caller *caller;
    struct sidl_channel *channel; /* NULL once it has ended */
    int32_t rank;
};

typedef struct sidl_channel *prmi_dial(const char *url, enum sidl_service service,
                                       const struct sidl_channel_handler *handler, void *context);

/* How far the calls of lane 0 have got, on one rank or on any. */
struct prmi_standing {
    uint64_t settled, failed; /* one more than the last call to have had its outcome; to have failed unseen */
    uint64_t oneways;         /* that are made before one raises the loss */
};

/* Its owner fills in the first group, and zeroes the rest. */
struct prmi_caller {
    struct prmi_opening opening;
    char *const *urls;
    const char *type, *name; /* that is expected; and for messages */
    prmi_dial *dial;
    struct prmi_tree *tree;                     /* of the caller's ranks; NULL for one */
    void (*closed)(struct prmi_caller *caller); /* may be NULL, and may free it */

    struct prmi_ranks partners, dependents;
    struct prmi_remote_callee *remotes, *home;
    int32_t unwelcomed;
    struct prmi_welcome welcome;
    struct sidl_buffer description;
    bool is_foreign, is_asynchronous;
    struct prmi_caller_lane *lanes;
    struct sidl_origin origin;
    char *server; /* its own copy of the published name by which it has connected, or NULL */

    bool is_dialled, has_voted_on_connecting, is_connected;
    struct prmi_ballot connecting;
    struct sidl_buffer refusal; /* why it has not connected, the same on all ranks */

    struct sidl_buffer faults; /* once any channel has ended */
    bool is_broken;            /* the home channel has, so that nothing more is answered */
    bool gives_up_alone;       /* this rank has ended its own wait, and asks no other */
    bool is_impatient; /* an ordinary proxy has: it makes no more calls and waits for none, but its channel
                          stays */
    bool has_voted_on_loss, is_loss_told;
    struct sidl_timer ailing;
    struct prmi_ballot losing;
    struct prmi_standing standing;
    uint64_t oneways; /* collective ones of lane 0, whether or not they could be sent */
    uint64_t independent_calls;
    struct sidl_failures failures;
    uint64_t echoes; /* of those, that this rank has raised already */
    bool has_thrown; /* some are not from the loss */

    bool is_closing, has_said_last, is_closed;
    size_t owed_objects; /* replies yet to be unpacked, with objects that last only as long as the session */
    struct prmi_caller_lane *last_lane;
    struct sidl_buffer last_chain;
    struct sidl_creditor until_connected, until_closed;
    struct sidl_task tidy;

    struct sidl_timer stall;
    char stall_line[512];
};

static inline struct prmi_party prmi_caller_party(const struct prmi_caller *caller)
{
    return (struct prmi_party){false, caller->opening.caller, caller->opening.callers,
                               caller->opening.callees};
}

static inline bool prmi_caller_is_ordinary(const struct prmi_caller *caller)
{
    return caller->opening.role == PRMI_ORDINARY;
}

/* A header: `message` has room for a prmi_call_head, and then `values` bytes. */
struct prmi_request {
    struct sidl_buffer *message;
    size_t values;
    const struct prmi_marks *marks; /* or NULL */
    bool is_caused; /* it carries this thread's chain; an ordinary one always has the calls that are waited in
                     */
    struct prmi_layout *layout; /* of a call that has parallel arguments and no plan; the call takes it */
    const struct sidl_buffer *faults; /* if there are any, the call fails on all ranks */
    bool is_ignored;                  /* its owner has raised those already */
    size_t own_bytes;                 /* what it is charged with for arrays that have records */
    struct sidl_buffer *held;         /* objects to keep, which the call takes; or NULL */
    const char *stem;
};

/* caller.c */

/* Opens the channels to the partners. In time it `is_connected`, or has a `refusal`. */
void prmi_caller_connect(struct prmi_caller *caller);
/* Opens the channel if need be. NULL if it has ended. */
struct sidl_channel *prmi_caller_channel(struct prmi_caller *caller, int32_t rank);
/* NULL if memory ran out. */
struct prmi_caller_lane *prmi_caller_lane(struct prmi_caller *caller, uint8_t number);
/* Ends all channels and calls. The callee ends the proxy, and tells the other ranks these faults. */
void prmi_caller_break(struct prmi_caller *caller, struct sidl_reader faults);
/* The same with one fault. But an ordinary proxy whose wait has ended only becomes impatient. */
void prmi_caller_fail(struct prmi_caller *caller, enum prmi_fault_kind kind, const char *text);
/* Lets go of the channels. What is queued on them still leaves. */
void prmi_caller_hang_up(struct prmi_caller *caller);
void prmi_caller_free(struct prmi_caller *caller);
/* Has one rank of the cohort print `line`, and behind it what the lane's oldest call waits for. */
void prmi_caller_stall(struct prmi_caller_lane *lane, const char *line);

/* votes.c */

/* This rank has been welcomed, or has failed; it is broken. Each counts once. */
void prmi_caller_vote_on_connecting(struct prmi_caller *caller);
void prmi_caller_vote_on_loss(struct prmi_caller *caller);

/* Whether all ranks take the call's results or none. Each then votes: with its faults, if it has any.
 * `ballot` may be NULL. */
bool prmi_call_has_vote(const struct prmi_call *call);
void prmi_call_vote_on_results(const struct prmi_call *call, struct sidl_reader faults,
                               struct prmi_ballot *ballot);

/* What becomes of the next collective oneway call of lane 0, once there are faults. All ranks raise at the
 * same. */
enum prmi_fate { PRMI_FATE_OPEN, PRMI_FATE_WRITTEN_OFF, PRMI_FATE_RAISED };
enum prmi_fate prmi_caller_fate(const struct prmi_caller *caller);

/* close.c */

/* Sends the last call on that lane, once all others are over, and then calls `closed`; perhaps at once. */
void prmi_caller_close(struct prmi_caller *caller, struct prmi_caller_lane *lane);
bool prmi_caller_has_calls(const struct prmi_caller *caller);
/* Pays the debts that are due, and gets on with closing. */
void prmi_caller_tidy(struct prmi_caller *caller);
void prmi_caller_tidy_soon(struct prmi_caller *caller);
/* Counts one of `owed_objects` off. */
void prmi_caller_stop_owing(struct prmi_caller *caller);

/* planning.c */

/* For a PRMI_PLANNING from that callee rank. */
struct sidl_sink *prmi_take_wave(struct prmi_caller_lane *lane, int32_t peer, struct sidl_reader message,
                                 size_t body_size);
/* Ends this rank's part in the lane's planning, if there is one. Gives its schedule, if that is complete. */
struct prmi_schedule *prmi_caller_lane_end_planning(struct prmi_caller_lane *lane);
/* Whether a call that has been sent without a plan waits for it, as things stand, or leaves a copy of its
 * arrays. */
bool prmi_call_waits_for_plan(const struct prmi_call *call);

/* resend.c */

/* Starts to send the pieces, from arrays that must stay as they are until prmi_call_let_go. Without a plan,
 * it copies them. */
void prmi_call_ship(struct prmi_call *call, const struct redist_view views[]);
void prmi_take_plan(struct prmi_caller_lane *lane, uint64_t sequence, struct sidl_reader message);
struct sidl_sink *prmi_take_bounce(struct prmi_caller_lane *lane, int32_t peer, struct sidl_reader message,
                                   size_t size);
/* Ignores NULL. */
void prmi_copy_free(struct prmi_copy *copy);

/* calls.c */

/* NULL once the call has had its outcome. */
static inline struct prmi_sent *prmi_caller_lane_sent(const struct prmi_caller_lane *lane, uint64_t sequence)
{
    return prmi_ring_has(&lane->ring, sequence)
               ? prmi_ring_at(&lane->ring, sequence, sizeof(struct prmi_sent))
               : NULL;
}

/* An empty window admits any call. Independent calls have their own, so that the other fills alike on all
 * ranks, as far as it has no records. */
static inline bool prmi_caller_lane_admits(const struct prmi_caller_lane *lane, bool is_independent,
                                           size_t charge)
{
    const size_t calls = is_independent ? lane->unanswered_calls : lane->ring.tail - lane->ring.head;
    const size_t bytes = is_independent ? lane->unanswered_bytes : lane->bytes;
    const struct prmi_welcome *window = &lane->caller->welcome;
    return calls == 0 || lane->caller->is_broken ||
           (calls < window->window_calls &&
            (bytes + charge <= window->window_bytes || (!is_independent && lane->ring.tail < lane->ahead)));
}

/* All its calls have had their outcomes, and all their results are here. */
bool prmi_caller_lane_is_quiet(const struct prmi_caller_lane *lane);
/* Finds the call's plan for these shapes and parts, if there is one, and gives its charge. */
size_t prmi_call_prepare(struct prmi_call *call, struct prmi_caller_lane *lane, struct sidl_reader shapes,
                         uint64_t parts);
/* Sends the header. A call that lacks a plan is then open until it has one, or is over. */
void prmi_call_send(struct prmi_call *call, const struct prmi_request *request);
/* The same on lane 0 of a caller without faults, for a synchronous or oneway call of a plain method. The
 * message has `size` bytes: the head, which this fills in, the numbers, and perhaps their marks. False, with
 * nothing done, if memory ran out. */
bool prmi_caller_lane_send_plain(struct prmi_caller_lane *lane, const struct prmi_entry *entry,
                                 struct prmi_call_head *head, size_t size);
void prmi_call_let_go(struct prmi_call *call);
/* Nobody waits for it any more. */
void prmi_call_end(struct prmi_call *call);
/* Frees what a call of the method has, or would have, as its `into`. */
void prmi_into_release(struct sidl__array **into, const struct sidl_method *method);

static inline void prmi_call_open(struct prmi_call *call)
{
    call->is_open = true;
    DL_APPEND(call->lane->open, call);
}

static inline void prmi_call_keep_reply(struct prmi_call *call, unsigned flags, struct sidl_reader outcome)
{
    call->is_answered = true;
    call->flags = flags;
    if (!call->reply)
        return;
    call->reply->size = 0;
    sidl_put(call->reply, outcome.at, outcome.left);
    call->faults.failed |= call->reply->failed;
}

static inline bool prmi_call_is_over(const struct prmi_call *call)
{
    return !call->is_open;
}

/* independent.c */

/* Sends the call to the home rank. An asynchronous one that `owes` holds back the outcome of the call that
 * this thread runs. */
void prmi_call_send_independent(struct prmi_call *call, struct prmi_caller_lane *lane,
                                const struct prmi_request *request, bool owes);
/* Its context is the caller. */
prmi_whole_reader prmi_take_answer;
/* Ends the unanswered calls of a broken caller. */
void prmi_caller_lane_lose_unanswered(struct prmi_caller_lane *lane);
/* How many there are on all lanes. */
size_t prmi_caller_unanswered(const struct prmi_caller *caller);
/* Nobody will take the outcome of this independent call, which is over. */
void prmi_call_abandon_independent(const struct prmi_call *call, struct sidl_reader faults);
/* For an ordinary proxy whose welcome has named its server: what is no callback holds back no outcome. */
void prmi_caller_forgive_debts(struct prmi_caller *caller);

/* replies.c */

/* Keeps the failure of a call that nobody waits for; the loss unless `faults` has any. `number` is 0 for
 * none. */
void prmi_caller_defer(struct prmi_caller *caller, uint64_t number, bool is_collective, const char *name,
                       struct sidl_reader faults);

struct prmi_call *prmi_caller_lane_open_call(const struct prmi_caller_lane *lane, uint64_t sequence,
                                             bool is_independent);
void prmi_take_accept(struct prmi_caller_lane *lane, uint64_t sequence);
void prmi_take_reply(struct prmi_caller_lane *lane, struct prmi_header header, struct sidl_reader outcome);
struct sidl_sink *prmi_take_returned_piece(struct prmi_caller_lane *lane, int32_t peer,
                                           struct sidl_reader message, size_t size);
void prmi_caller_lane_settle(struct prmi_caller_lane *lane, uint64_t sequence);
/* Fails the calls that wait for a channel that has ended. */
void prmi_caller_lane_give_up(struct prmi_caller_lane *lane);
void prmi_call_close(struct prmi_call *call);
/* Settles the calls of a broken caller, as far as it is known what the other ranks have seen of them. */
void prmi_caller_write_off(struct prmi_caller *caller);
/* Nobody will take the call's outcome, so a failure is for prmi_flush. */
void prmi_call_abandon(struct prmi_call *call);
/* Tells the callee that it need keep the objects in that reply no longer. */
void prmi_caller_lane_unpin(struct prmi_caller_lane *lane, uint64_t sequence);

#endif
