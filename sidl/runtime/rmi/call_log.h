/* What a simhandle:// proxy or a local object knows of the calls that nobody waits for: which are under way,
 * and which have failed. Unless it says otherwise, all here needs the loop's lock. */
#ifndef SIDL_RUNTIME_RMI_CALL_LOG_H
#define SIDL_RUNTIME_RMI_CALL_LOG_H

#include <stdatomic.h>

#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/rmi/failures.h"

struct sidl_call_log {
    atomic_uint users;
    const char *type, *url;
    atomic_bool is_interrupted; /* a wait was, which has broken the proxy */
    uint64_t process;           /* that made it */
    bool is_unheard;            /* its handle's close can raise to nobody */
    atomic_uint_fast64_t calls;
    size_t pending;
    struct sidl_failures failures;
    struct sidl_logged_call *unheard; /* those that have failed, and whose tickets may yet tell of it */
    struct sidl_call_log *prev, *next;
};

/* These five are called without the lock. */

/* A call log with one user, which copies the texts; NULL after an exception. `handle` may be NULL, or else
 * becomes a second user for as long as it lives. */
SIDL_SHARED struct sidl_call_log *sidl_call_log_create(void *handle, const char *type, const char *url,
                                                       sidl_BaseInterface *ex);
/* The handle's latest, borrowed; NULL for NULL and for the handles of other protocols. */
SIDL_SHARED struct sidl_call_log *sidl_call_log_of(const void *handle);
/* Tells of the failures so far: in the exception that *ex holds, or else by raising the earliest. */
SIDL_SHARED void sidl_call_log_collect(struct sidl_call_log *call_log, sidl_BaseInterface *ex);
/* Waits for the pending calls. */
SIDL_SHARED void sidl_call_log_drain(struct sidl_call_log *call_log, sidl_BaseInterface *ex);
/* Waits for all of them, and then collects. */
SIDL_SHARED void sidl_call_log_flush(struct sidl_call_log *call_log, sidl_BaseInterface *ex);

/* The last release bequeaths the failures. Ignores NULL. */
SIDL_SHARED void sidl_call_log_release(struct sidl_call_log *call_log);

/* For the library's end, without the lock: flushes all call logs, and counts the tickets that were never
 * received as dropped. *ex may hold an exception already. */
SIDL_SHARED void sidl_call_logs_flush(sidl_BaseInterface *ex);
/* Only waits as that does, and leaves the failures and the tickets. */
SIDL_SHARED void sidl_call_logs_settle(void);

/* Raises if the proxy is broken. Needs no lock. */
SIDL_SHARED bool sidl_call_log_check(const struct sidl_call_log *call_log, const char *method,
                                     sidl_BaseInterface *ex);

/* A oneway or nonblocking call. Its owner is a user of the call log, and keeps `method`. */
struct sidl_logged_call {
    struct sidl_call_log *call_log; /* NULL until it begins */
    uint64_t number;                /* among the call log's calls */
    const char *method;
    bool has_ticket; /* somebody may still ask for its outcome */
    bool is_heard;   /* somebody has */
    bool is_loss;
    struct sidl_buffer report;
    struct sidl_logged_call *prev, *next;
};
SIDL_SHARED void sidl_logged_call_begin(struct sidl_logged_call *logged, struct sidl_call_log *call_log);
/* `report` is empty for a success, and otherwise an encoded exception. `is_loss` says that the peer has gone.
 */
SIDL_SHARED void sidl_logged_call_end(struct sidl_logged_call *logged, struct sidl_reader report,
                                      bool is_loss);
/* The same for a failure whose exception runs no user code as it is encoded or released. Takes it. */
SIDL_SHARED void sidl_logged_call_fail(struct sidl_logged_call *logged, sidl_BaseInterface thrown,
                                       bool is_loss);
/* Its ticket has given its outcome to the program. */
void sidl_logged_call_hear(struct sidl_logged_call *logged);
/* Its ticket has gone. */
void sidl_logged_call_drop(struct sidl_logged_call *logged);

#endif
