/* What an ordinary proxy of a built-in protocol knows of its calls: which are under way with nobody waiting,
 * which of those have failed, and whether a wait has broken the proxy. Unless it says otherwise, all here
 * needs the loop's lock, which a function that waits gives up meanwhile. */
#ifndef SIDL_RUNTIME_RMI_LEDGER_H
#define SIDL_RUNTIME_RMI_LEDGER_H

#include <stdatomic.h>

#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/failures.h"

enum sidl_breakage { SIDL_SOUND, SIDL_TIMED_OUT, SIDL_INTERRUPTED };

struct sidl_ledger {
    atomic_uint users;
    const char *type, *url;
    double seconds; /* the limit of a wait, or INFINITY */
    _Atomic enum sidl_breakage breakage;
    bool is_guest;    /* the proxy came as an argument, and nothing has waited for its peer */
    bool is_clients;  /* that peer passed it. This process does not depend on a client, who may stop or go. */
    uint64_t process; /* that made it */
    bool is_unheard;  /* its handle's close can raise to nobody */
    atomic_uint_fast64_t calls;
    size_t pending;
    uint64_t excused; /* calls lost since the last flush that the process need not answer for */
    struct sidl_failures failures;
    struct sidl_errand *unheard; /* those that have failed, and whose tickets may yet tell of it */
    struct sidl_origin origin;   /* open while any are pending */
    struct sidl_ledger *prev, *next;
};

/* These five are called without the lock. */

/* A ledger with one user, which copies the texts; NULL after an exception. `handle` may be NULL, or else
 * becomes a second user for as long as it lives. */
struct sidl_ledger *sidl_ledger_create(void *handle, const char *type, const char *url,
                                       sidl_BaseInterface *ex);
/* The handle's latest, borrowed; NULL for NULL and for the handles of other protocols. */
struct sidl_ledger *sidl_ledger_of(const void *handle);
/* Tells of the failures so far: in the exception that *ex holds, or else by raising the earliest. */
void sidl_ledger_collect(struct sidl_ledger *ledger, sidl_BaseInterface *ex);
/* Waits for the pending calls. Those to a client are given up on once it has answered none for a while. */
void sidl_ledger_drain(struct sidl_ledger *ledger, sidl_BaseInterface *ex);
/* Waits for all of them, and then collects. */
void sidl_ledger_flush(struct sidl_ledger *ledger, sidl_BaseInterface *ex);

/* The last release bequeaths the failures. Ignores NULL. */
void sidl_ledger_release(struct sidl_ledger *ledger);

/* For the library's end, without the lock: flushes all ledgers, and counts the tickets that were never
 * received as dropped. It soon gives up on clients. *ex may hold an exception already. */
void sidl_ledgers_flush(sidl_BaseInterface *ex);

/* Takes an exception, or NULL. If *ex holds one already, that one tells of both. Without the lock. */
void sidl_raise_also(sidl_BaseInterface *ex, sidl_BaseInterface thrown);

/* One wait on a proxy. `done` gets this struct. */
struct sidl_vigil {
    struct sidl_ledger *ledger;
    bool (*done)(void *vigil);
    const void *subject;
    uint64_t call;                /* whose callbacks run meanwhile, beside the ledger's own; or 0 */
    const char *method, *awaited; /* for the stall line */
};
/* False, with an exception, if the proxy is broken: already, or by its time limit or an interrupt. */
bool sidl_ledger_await(struct sidl_vigil *vigil, sidl_BaseInterface *ex);
/* Runs the callbacks that are ready. True if sidl_ledger_await would return at once. */
bool sidl_ledger_test(struct sidl_vigil *vigil);
/* Raises if the proxy is broken. Needs no lock. */
bool sidl_ledger_check(const struct sidl_ledger *ledger, const char *method, sidl_BaseInterface *ex);

/* A oneway or nonblocking call. Its owner is a user of the ledger, and keeps `method`. */
struct sidl_errand {
    struct sidl_ledger *ledger; /* NULL until it begins */
    uint64_t number;            /* among the ledger's calls */
    const char *method;
    bool has_ticket; /* somebody may still ask for its outcome */
    bool is_heard;   /* somebody has */
    bool is_loss;
    struct sidl_buffer report;
    struct sidl_errand *prev, *next;
};
void sidl_errand_begin(struct sidl_errand *errand, struct sidl_ledger *ledger);
/* `report` is empty for a success, and otherwise an encoded exception. `is_loss` says that the peer has gone.
 */
void sidl_errand_end(struct sidl_errand *errand, struct sidl_reader report, bool is_loss);
/* The same for a failure whose exception runs no user code as it is encoded or released. Takes it. */
void sidl_errand_fail(struct sidl_errand *errand, sidl_BaseInterface thrown, bool is_loss);
/* Its ticket has given its outcome to the program. */
void sidl_errand_hear(struct sidl_errand *errand);
/* Its ticket has gone. */
void sidl_errand_drop(struct sidl_errand *errand);

#endif
