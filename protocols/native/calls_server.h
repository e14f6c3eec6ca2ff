/* The server's side of ordinary calls: its clients, and the requests that they make. Unless it says
 * otherwise, all here needs the loop's lock. */
#ifndef PROTOCOLS_NATIVE_CALLS_SERVER_H
#define PROTOCOLS_NATIVE_CALLS_SERVER_H

#include "protocols/native/calls_message.h"
#include "sidl/runtime/rmi/instances.h"

struct call_client {
    struct sidl_channel *channel; /* NULL once the client has gone */
    struct sidl_holder *holder;
    size_t requests, bytes; /* that have begun to arrive and are not answered */
    struct request *held;   /* that have run, and whose replies wait for their debts */
    struct call_client *prev, *next;
};

/* Takes a request whose head has been read, and gives what the channel's handler must return. */
struct sidl_sink *call_request_take(struct call_client *client, const struct call_head *head,
                                    const void *header, size_t body_size);
/* Refuses the requests that are no callbacks, now and until call_requests_finish. Two programs that call each
 * other would otherwise wait for each other at their ends. */
void call_requests_turn_away(void);
/* Sends the client the replies that are held back. */
void call_requests_answer_held(struct call_client *client);
/* Frees the requests that are kept for reuse. */
void call_requests_finish(void);

/* Says that a request is over. A client that has gone ends with its last one. */
void call_client_answered(struct call_client *client, size_t bytes);
/* Runs the destructors that are due, on a user's thread. It gives up the lock meanwhile. */
void call_release_due(void);

/* The server's share of native_calls_finish. */
void call_clients_close(void);

#endif
