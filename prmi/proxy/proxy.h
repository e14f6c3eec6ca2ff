/* A proxy, as users' threads see it: a parallel one, or the direct proxy of an ordinary one, which is the
 * same with one rank on each side. Unless it says otherwise, nothing here is called with the
 * loop's lock.
 */
#ifndef PRMI_PROXY_PROXY_H
#define PRMI_PROXY_PROXY_H

#include "prmi/caller/caller.h"
#include "prmi/cohort/cohort.h"
#include "prmi/tree/exchange.h"
#include "prmi/wire/scratch.h"
#include "prmi/wire/urls.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/upcalls.h"

/* An array that prmi_receive_into has been given. */
struct prmi_into {
    char *name;
    struct sidl__array *array; /* a reference */
    struct prmi_into *next;
};

struct prmi_proxy {
    struct prmi_caller caller;
    struct prmi_urls urls;
    const struct prmi_cohort *cohort;
    const struct sidl_type *description; /* once it is ready */
    struct prmi_entry *entries;
    struct prmi_parts parts;
    struct prmi_into *intos;         /* the arrays that later calls are to fill, newest first */
    struct prmi_exchanges exchanges; /* for setting them */
    double seconds;                  /* the limit of a wait, or INFINITY */
    size_t users;     /* its object, its tickets, and its being open; the loop's lock guards this */
    bool is_argument; /* it came as one */
    bool is_clients;  /* and the object is that client's own */
    struct prmi_proxy *prev, *next; /* among those that are open */
};

/* False in a forked child, for a proxy of its parent's. */
static inline bool prmi_proxy_is_own(const struct prmi_proxy *proxy)
{
    return proxy->caller.opening.process == sidl_process_id();
}

struct prmi_connection {
    const struct sidl_type *type;
    const struct prmi_urls *urls;
    const struct prmi_cohort *cohort;
    enum prmi_role role;
    double deadline;    /* by sidl_now; 0 for PRMI_CONNECT_SECONDS from now */
    const char *server; /* its published name, for messages; or NULL */
};

/* proxy.c */

extern const struct sidl_remote prmi_proxy_remote;
/* NULL unless the object is such a proxy. */
struct prmi_proxy *prmi_proxy_of(const void *object);
/* A synchronous or oneway call, with the `places` and the `failure` of a prmi_call. */
void prmi_proxy_call(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                     const struct prmi_place *places, sidl_BaseInterface failure, sidl_BaseInterface *ex);
struct prmi_welcome prmi_proxy_welcome(const struct prmi_proxy *proxy);
void prmi_proxy_trace(const struct prmi_proxy *proxy, const struct prmi_call *call,
                      const struct sidl_method *method, double start);

/* connect.c */

/* A new proxy object. Collective, also with an exception pending. */
void *prmi_proxy_connect(const struct prmi_connection *connection, sidl_BaseInterface *ex);
/* One whose caller has yet to dial, with an id that all ranks know. Local, though all must do it or none
 * dial. */
void *prmi_proxy_prepare(const struct prmi_connection *connection, const unsigned char uuid[],
                         sidl_BaseInterface *ex);
/* Has a prepared one connect, and does not wait. */
void prmi_proxy_dial(struct prmi_proxy *proxy);
/* The upcall connect_ordinary. Local. */
void *prmi_proxy_connect_ordinary(const struct sidl_type *type, const char *url, bool was_given,
                                  struct sidl_arrival arrival, sidl_BaseInterface *ex);
/* Raises unless this is the native URL of an object, or at least of a server, and the settings are sound. */
bool prmi_url_check(const char *url, bool names_object, sidl_BaseInterface *ex);
/* Waits until all ranks have connected, and it has its description. False after an exception. */
bool prmi_proxy_get_ready(struct prmi_proxy *proxy, sidl_BaseInterface *ex);

/* close.c */

/* Takes the proxy, and gives its object; NULL if memory ran out. These two need the lock. */
void *prmi_proxy_open(struct prmi_proxy *proxy, const struct sidl_type *type);
void prmi_proxy_release(struct prmi_proxy *proxy);
/* prmi_fault_raise, with the server's name in the note unless the fault is a method's or the caller's own. */
void prmi_proxy_raise(const struct prmi_proxy *proxy, struct sidl_reader faults, const char *method,
                      sidl_BaseInterface *ex);
/* Raises why the proxy is broken, which collects its earlier failures. `method` may be NULL. */
void prmi_proxy_raise_loss(struct prmi_proxy *proxy, const char *method, sidl_BaseInterface *ex);
/* Waits for the calls that a flush covers. Those of an ordinary proxy to a client are given up on once it has
 * answered none for a while. */
void prmi_proxy_drain(struct prmi_proxy *proxy, sidl_BaseInterface *ex);
/* With an exception pending, this adds the failures to its note. */
void prmi_proxy_flush(struct prmi_proxy *proxy, sidl_BaseInterface *ex);
/* Has it close once its calls are over, without waiting; and the same after a flush. It stays its owner's to
 * release. */
void prmi_proxy_let_go(struct prmi_proxy *proxy);
void prmi_proxy_close(struct prmi_proxy *proxy, sidl_BaseInterface *ex);
/* For prmi_finalize. All are flushed first, since closing one may end the serve loop that another's calls
 * wait for. */
void prmi_proxies_flush(sidl_BaseInterface *ex);
void prmi_proxies_close(sidl_BaseInterface *ex);
/* Only waits as that flush does, and leaves the failures. Needs the lock. */
void prmi_proxies_settle(void);
/* Breaks those that came as arguments, and still wait for their senders to open or close. Needs the lock. */
void prmi_proxies_drop_arguments(void);

/* wait.c; these need the lock */

/* The lane of this thread's calls of that mode: a callback has its own. NULL after an exception. */
struct prmi_caller_lane *prmi_proxy_lane(struct prmi_proxy *proxy, enum prmi_mode mode, bool *is_caused,
                                         sidl_BaseInterface *ex);

/* Whether this thread runs a callback, of a call that the proxy's ranks have made. */
bool prmi_proxy_is_called_back(const struct prmi_proxy *proxy);

struct prmi_awaited {
    bool (*done)(void *awaited);
    struct prmi_caller_lane *lane;
    const struct prmi_call *call; /* or NULL */
    const char *method;
    size_t charge;
    bool is_for_cohort; /* it waits for the other caller ranks */
};
/* Waits, and runs callbacks. False if the proxy's time limit or an interrupt has ended that, and broken it.
 */
bool prmi_proxy_await(struct prmi_proxy *proxy, struct prmi_awaited *awaited);
/* Runs the callbacks that are ready. True if the wait would be over. */
bool prmi_proxy_test(struct prmi_proxy *proxy, struct prmi_awaited *awaited);

/* into.c; these need the lock */

/* Keeps the array for that name, in place of an earlier one; NULL only takes that back. False if memory ran
 * out. */
bool prmi_into_set(struct prmi_into **intos, const char *name, struct sidl__array *array);
/* Takes those for a call of the method: a reference or NULL for each parameter, or NULL if there are none. */
struct sidl__array **prmi_into_take(struct prmi_into **intos, const struct sidl_method *method,
                                    bool *has_failed);
/* Adds the places of parallel results, which go before those. This one needs no lock. */
struct sidl__array **prmi_into_add_places(struct sidl__array **arrays, const struct sidl_method *method,
                                          const struct prmi_place places[], bool *has_failed);
void prmi_intos_free(struct prmi_into *intos);

/* send.c */

/* Starts a call, whose `mode` and `reply` are set, and if it is synchronous waits until it is over. False
 * after an exception; otherwise, unless it is oneway, prmi_proxy_conclude or prmi_call_end must follow. */
bool prmi_proxy_start(struct prmi_proxy *proxy, struct prmi_call *call, const struct sidl_method *method,
                      void *const args[], struct prmi_scratch *scratch, sidl_BaseInterface *ex);

/* plain.c */

/* Makes a synchronous or oneway call. False, with nothing done, unless the method is collective and plain,
 * and the call has nothing else to attend to. */
bool prmi_proxy_call_plainly(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                             sidl_BaseInterface *ex);

/* receive.c */

/* Hands the outcome of a call that is over to its caller, and ends the call. */
void prmi_proxy_conclude(struct prmi_proxy *proxy, struct prmi_call *call, void *const args[],
                         struct prmi_scratch *scratch, sidl_BaseInterface *ex);

/* ticket.c */

/* These two take the `failure` and the `places` of a prmi_call. */
void *prmi_ticket_send(struct prmi_proxy *proxy, const struct sidl_method *method, void *const args[],
                       sidl_BaseInterface failure, sidl_BaseInterface *ex);
void prmi_ticket_receive(void *ticket, const struct sidl_method *method, void *const args[],
                         const struct prmi_place *places, sidl_BaseInterface *ex);
/* Whether the object is a ticket of prmi_ticket_send. */
bool prmi_is_ticket(const void *object);
/* At the end, the failures of tickets that were never received are for a flush. Needs the lock. */
void prmi_tickets_write_off(void);

#endif
