/* The client's side of ordinary calls: one connection to each server, and the calls under way on it. All here
 * needs the loop's lock, which a function that waits gives up meanwhile. */
#ifndef PROTOCOLS_NATIVE_CALLS_CLIENT_H
#define PROTOCOLS_NATIVE_CALLS_CLIENT_H

#include <stdatomic.h>

#include "protocols/native/calls_message.h"
#include "sidl/runtime/io/loop.h"
#include "sidl/runtime/rmi/ledger.h"
#include "sidl_BaseInterface.h"

enum { CALL_TEXT_SIZE = 512 };

struct call_window {
    size_t calls, bytes;
};

/* The calls of all of a process's proxies to one server share a channel, and so keep their order. */
struct call_connection {
    struct sidl_channel *channel; /* NULL once it is lost; `loss` and `why` then tell how */
    enum sidl_loss loss;
    char why[CALL_TEXT_SIZE];
    unsigned users;
    uint64_t opener, process; /* this process and, once it has answered, the server */
    struct call *calls;       /* unanswered, oldest first */
    /* Callbacks have their own window, since their server may run nothing else until they are over. */
    struct call_window window, callbacks;
    struct sidl_timer idle;
    struct call_connection *prev, *next;
    char url[];
};

/* What a handle and its calls know of their object. */
struct call_target {
    atomic_uint users;
    struct call_connection *connection;
    struct sidl_ledger *ledger;
    const char *id; /* in the ledger's URL */
};

struct call {
    struct call_intake intake;
    struct sidl_buffer request;
    struct call_target *target;
    uint64_t number;
    enum call_kind kind, outcome;
    enum { CALL_UNSENT, CALL_SENT, CALL_ANSWERED, CALL_LOST } state;
    unsigned users;
    struct call_window *window; /* what it has taken `charge` bytes of, or NULL */
    size_t charge;
    /* A chore moves a count or fetches a description. Its server answers at once, and no flush tells of it.
     */
    bool is_chore;
    struct sidl_errand errand;     /* begun if it is asynchronous, and no chore */
    struct sidl_buffer held;       /* its arguments' objects */
    struct sidl_creditor creditor; /* of the call that made it, whose outcome waits for this one's */
    struct sidl_chain causes;      /* kept until the server's first answer shows whether it is a callback */
    struct call *prev, *next;
    char method[];
};

/* The connection to the first `length` bytes of the URL, with one more user; NULL if memory ran out. */
struct call_connection *call_connect(const char *url, size_t length);
void call_disconnect(struct call_connection *connection);
/* Sends the call. False if memory ran out. */
bool call_transmit(struct call *call, uint32_t chain_size);
/* The client's share of native_calls_finish. */
void call_connections_close(void);

/* A target with one user; NULL after an exception. The URL may lack an id. Without the lock. */
struct call_target *call_target_create(void *handle, const char *url, const char *type,
                                       sidl_BaseInterface *ex);
void call_target_release(struct call_target *target);

/* A call with one user, whose request is ready for the values; NULL if memory ran out. Needs no lock. */
struct call *call_create(struct call_target *target, enum call_kind kind, const char *method);
void call_release(struct call *call);
/* Sends the call. Unless the caller is about to wait for it, this waits for room in the window first. */
bool call_start(struct call *call, sidl_BaseInterface *ex);
/* Runs the call's callbacks that are ready. True if waiting for it would return at once. */
bool call_test(struct call *call);
/* Waits until the call is answered or lost; raises only if the wait breaks the proxy. */
bool call_wait(struct call *call, sidl_BaseInterface *ex);
/* After that: true if the payload has the method's values or its exception; raises otherwise. */
bool call_check(const struct call *call, sidl_BaseInterface *ex);
/* For an asynchronous call that is over: enters its outcome in the ledger, and lets go of all that waits for
 * it. */
void call_conclude(struct call *call);

#endif
