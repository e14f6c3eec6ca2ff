/* One caller rank's side of a parallel proxy: its links, its windows, and its calls on their way.
 *
 * It does no I/O but through channels, runs no user code, and never waits. All of it needs the loop's lock.
 */
#ifndef PRMI_CALLER_H
#define PRMI_CALLER_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "prmi/fault.h"
#include "prmi/intake.h"
#include "prmi/method.h"
#include "prmi/plan.h"
#include "prmi/ring.h"
#include "prmi/shipment.h"
#include "sidl/runtime/cause.h"
#include "sidl/runtime/loop.h"

/* A call that somebody waits for, or may. Its owner fills in the first three members, and zeroes the rest. */
struct prmi_call {
    const struct prmi_entry *entry;
    enum prmi_mode mode;
    struct sidl_buffer *reply; /* gets the outcome */

    struct prmi_track *track;
    uint64_t sequence;
    bool is_single, is_open, is_answered, is_lost;
    unsigned flags; /* of the reply */
    uint64_t parts;
    struct sidl_reader shapes;       /* of its arguments, while it waits for a plan */
    const struct redist_view *given; /* its arrays, if it is synchronous */
    struct prmi_plan *plan;
    struct prmi_shipment *shipment;
    struct prmi_intake intake;
    struct sidl_buffer faults; /* why this rank could not take the results */
    struct prmi_call *prev, *next;
};

/* What is kept of a call until it has had its outcome. */
struct prmi_sent {
    const char *name;
    struct prmi_plan *plan;
    size_t charge;
    bool defers; /* what it throws is for prmi_flush */
};

/* The caller's end of a lane. */
struct prmi_track {
    struct prmi_caller *caller;
    uint8_t number;
    struct prmi_ring ring; /* of struct prmi_sent */
    size_t bytes, singles;
    struct prmi_call *open;
    struct prmi_plan *plans;
    struct prmi_track *next;
};

/* The link to one callee rank. */
struct prmi_route {
    UT_hash_handle hh;
    struct prmi_caller *caller;
    struct sidl_channel *channel; /* NULL once it has ended */
    int32_t rank;
};

typedef struct sidl_channel *prmi_dial(const char *url, enum sidl_service service,
                                       const struct sidl_channel_handler *handler, void *context);

/* Its owner fills in the first group, and zeroes the rest. */
struct prmi_caller {
    struct prmi_opening opening;
    char *const *urls;
    const char *type, *name; /* that is expected; and for messages */
    prmi_dial *dial;

    struct prmi_ranks partners, dependents;
    struct prmi_route *routes, *home;
    int32_t unwelcomed;
    struct prmi_welcome welcome;
    struct sidl_buffer description;
    bool is_foreign, is_asynchronous;
    struct prmi_track *tracks;

    struct sidl_buffer faults; /* once any link has ended */
    bool is_broken;            /* the home link has, so that nothing more is answered */
    struct sidl_timer ailing;
    struct sidl_buffer deferred; /* the faults of the first call to fail unseen */
    const char *deferred_name;

    struct sidl_timer stall;
    char stall_line[256];
};

/* A header: `message` has room for a prmi_call_head, and then `values` bytes. */
struct prmi_request {
    struct sidl_buffer *message;
    size_t values;
    const struct prmi_marks *marks;   /* or NULL */
    bool is_caused;                   /* it carries this thread's chain */
    const struct prmi_parts *parts;   /* for an offer */
    const struct sidl_buffer *faults; /* if there are any, the call fails on all ranks */
    bool is_ignored;                  /* its owner has raised those already */
};

/* caller.c */

/* Opens the links to the partners. It is connected once none is `unwelcomed`, unless there are faults. */
void prmi_caller_connect(struct prmi_caller *caller);
/* Opens the link if need be. NULL if it has ended. */
struct sidl_channel *prmi_caller_channel(struct prmi_caller *caller, int32_t rank);
/* NULL if memory ran out. */
struct prmi_track *prmi_caller_track(struct prmi_caller *caller, uint8_t number);
/* Ends all links and calls. The callee ends the proxy, and tells the other ranks these faults. */
void prmi_caller_break(struct prmi_caller *caller, struct sidl_reader faults);
void prmi_caller_fail(struct prmi_caller *caller, enum prmi_fault_kind kind, const char *text);
/* Sends the last call, which nothing answers but the ends of the links. */
void prmi_caller_close(struct prmi_track *track);
/* Lets go of the links. What is queued on them still leaves. */
void prmi_caller_hang_up(struct prmi_caller *caller);
void prmi_caller_free(struct prmi_caller *caller);
/* Has one rank of the cohort print `line`, and behind it what the lane's oldest call waits for. */
void prmi_caller_stall(struct prmi_track *track, const char *line);

/* caller_calls.c */

/* An empty window admits any call. */
bool prmi_track_admits(const struct prmi_track *track, size_t charge);
/* All its calls have had their outcomes, and all their results are here. */
bool prmi_track_is_quiet(const struct prmi_track *track);
/* Finds the call's plan for these shapes and parts, if there is one, and gives its charge. */
size_t prmi_call_prepare(struct prmi_call *call, struct prmi_track *track, struct sidl_reader shapes,
                         uint64_t parts);
/* Sends the header. A call that lacks a plan then waits until it has one, or is over. */
void prmi_call_send(struct prmi_call *call, const struct prmi_request *request);
void prmi_call_send_single(struct prmi_call *call, struct prmi_track *track,
                           const struct prmi_request *request);
/* Starts to send the pieces, from arrays that must stay as they are until prmi_call_let_go. */
void prmi_call_ship(struct prmi_call *call, const struct redist_view views[]);
void prmi_call_let_go(struct prmi_call *call);
/* Nobody waits for it any more. It can then be sent again. */
void prmi_call_end(struct prmi_call *call);

static inline bool prmi_call_is_over(const struct prmi_call *call)
{
    return !call->is_open;
}

/* caller_replies.c */

void prmi_take_plan(struct prmi_track *track, uint64_t sequence, struct sidl_reader terms);
void prmi_take_reply(struct prmi_track *track, struct prmi_header header, struct sidl_reader outcome);
void prmi_take_answer(struct prmi_track *track, struct prmi_header header, struct sidl_reader outcome);
struct sidl_sink *prmi_take_returned_piece(struct prmi_track *track, int32_t peer, struct sidl_reader message,
                                           size_t size);
void prmi_track_settle(struct prmi_track *track, uint64_t sequence);
/* Fails the calls that wait for a link that has ended. */
void prmi_track_give_up(struct prmi_track *track);
void prmi_call_close(struct prmi_call *call);

#endif
