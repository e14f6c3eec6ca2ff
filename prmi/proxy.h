/* The parallel proxy, as users' threads see it. Unless it says otherwise, nothing here is called with the
 * loop's lock.
 */
#ifndef PRMI_PROXY_H
#define PRMI_PROXY_H

#include "prmi/caller.h"
#include "prmi/cohort.h"
#include "prmi/urls.h"
#include "prmi/workbench.h"
#include "sidl/runtime/object.h"

/* The objects that an asynchronous call was given, kept until the callee has surely connected to them. */
struct prmi_keepsake {
    const struct prmi_track *track;
    uint64_t sequence;
    struct sidl_buffer objects;
    struct prmi_keepsake *prev, *next;
};

struct prmi_proxy {
    struct prmi_caller caller;
    struct prmi_urls urls;
    const struct prmi_cohort *cohort;
    const struct sidl_type *description;
    struct prmi_entry *entries;
    struct prmi_parts parts;
    struct prmi_keepsake *keepsakes;
    double seconds; /* the limit of a wait, or INFINITY */
    size_t users;   /* its object and its tickets; the loop's lock guards this */
    bool is_closed;
    bool is_flushed;                /* by prmi_finalize */
    struct prmi_proxy *prev, *next; /* among those that are open */
};

struct prmi_connection {
    const struct sidl_type *type;
    const struct prmi_urls *urls;
    const struct prmi_cohort *cohort;
    enum prmi_role role;
    double deadline; /* by sidl_now; 0 for PRMI_CONNECT_SECONDS from now */
};

/* proxy.c */

/* A new proxy object. Collective, also with an exception pending. */
void *prmi_proxy_connect(const struct prmi_connection *connection, sidl_BaseInterface *ex);
/* NULL unless the object is a parallel proxy. */
struct prmi_proxy *prmi_proxy_of(const void *object);
/* Needs the lock. */
void prmi_proxy_release(struct prmi_proxy *proxy);
void prmi_proxy_trace(const struct prmi_proxy *proxy, const struct prmi_call *call,
                      const struct sidl_method *method, double start);
/* These flush and close one, or all that are open. They stay their owners' to release. */
void prmi_proxy_close(struct prmi_proxy *proxy, sidl_BaseInterface *ex);
void prmi_proxies_close(sidl_BaseInterface *ex);

/* proxy_wait.c; these two need the lock */

/* The track of this thread's calls: a callback has its own. NULL after an exception. */
struct prmi_track *prmi_proxy_track(struct prmi_proxy *proxy, bool *is_caused, sidl_BaseInterface *ex);

struct prmi_awaited {
    bool (*done)(void *awaited);
    struct prmi_track *track;
    const struct prmi_call *call; /* or NULL */
    const char *method;
    size_t charge;
};
/* Waits. When the proxy's time limit passes it breaks the proxy, which ends every wait. */
void prmi_proxy_await(struct prmi_proxy *proxy, struct prmi_awaited *awaited);

void prmi_proxy_flush(struct prmi_proxy *proxy, sidl_BaseInterface *ex);
/* Releases what the track's calls before `sequence` were given. */
void prmi_proxy_forget_keepsakes(struct prmi_proxy *proxy, const struct prmi_track *track, uint64_t sequence);

/* proxy_send.c */

/* Starts a call, whose `mode` and `reply` are set, and if it is synchronous waits until it is over. False
 * after an exception; otherwise, unless it is oneway, prmi_proxy_conclude or prmi_call_end must follow. */
bool prmi_proxy_start(struct prmi_proxy *proxy, struct prmi_call *call, const struct sidl_method *method,
                      void *const args[], struct prmi_workbench *workbench, sidl_BaseInterface *ex);

/* proxy_receive.c */

/* Hands the outcome of a call that is over to its caller, and ends the call. */
void prmi_proxy_conclude(struct prmi_proxy *proxy, struct prmi_call *call, void *const args[],
                         struct prmi_workbench *workbench, sidl_BaseInterface *ex);

/* ticket.c */

void *prmi_ticket_send(void *proxy, const struct sidl_method *method, void *const args[],
                       sidl_BaseInterface *ex);
void prmi_ticket_receive(void *proxy, const struct sidl_method *method, void *ticket, void *const args[],
                         sidl_BaseInterface *ex);

#endif
