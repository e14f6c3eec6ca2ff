/* Which calls led to the call that a thread runs. This is how a callback finds its thread. */
#ifndef SIDL_RUNTIME_IO_CAUSE_H
#define SIDL_RUNTIME_IO_CAUSE_H

#include <pthread.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"
#include "sidl/runtime/io/interrupt.h"

/* Who is sure to wait in a call for as long as it runs. */
enum sidl_waiting { SIDL_NOBODY_WAITS, SIDL_PROCESS_WAITS, SIDL_COHORT_WAITS };

/* One call, and its caller. `cohort` is 0 for an ordinary proxy. */
struct sidl_waiter {
    uint64_t call, cohort, process;
    uint64_t origin;  /* the id of the proxy's sidl_origin, or 0 */
    uint64_t waiting; /* enum sidl_waiting */
};

/* The waiters, outermost first. All zeros is empty, and allocates nothing. */
struct sidl_chain {
    struct sidl_waiter *waiters;
    uint32_t count;
};

/* A random number that names this process, and one that no other call anywhere has. Neither is 0. */
SIDL_SHARED uint64_t sidl_process_id(void);
SIDL_SHARED uint64_t sidl_new_call_id(void);

/* Writes the chain of the call that this thread runs, if any. With `only_waiting` it leaves out the calls
 * that nobody waits in, so that oneway calls which cause each other can go on for ever. */
SIDL_SHARED void sidl_chain_put(struct sidl_buffer *to, bool only_waiting);
/* False for damaged bytes, a chain past the nesting limit, or lack of memory. */
SIDL_SHARED bool sidl_chain_get(struct sidl_reader *from, struct sidl_chain *chain);
SIDL_SHARED void sidl_chain_free(struct sidl_chain *chain);

/* Why a call runs: its caller's chain, and the caller itself (or else `caller.call` is 0). */
struct sidl_cause {
    struct sidl_chain chain;
    struct sidl_waiter caller;
    struct sidl_debt *debts; /* its outcome is held back while there are any */
    /* If set, it is called from the loop, or with its lock, when the last debt is paid. */
    void (*cleared)(struct sidl_cause *cause);
    bool is_of_cohort; /* it is a collective call that all ranks of this cohort run */
    size_t overdraft;  /* the bytes that it has sent past full windows */
    struct sidl_cause *outer;
    struct sidl_entry entry;
};

/* Bracket the running of a call on this thread. */
SIDL_SHARED void sidl_cause_enter(struct sidl_cause *cause);
SIDL_SHARED void sidl_cause_leave(struct sidl_cause *cause);
/* The innermost call that this thread runs, or NULL. */
SIDL_SHARED struct sidl_cause *sidl_cause_current(void);
/* True if `call` is among the cause's waiters. */
SIDL_SHARED bool sidl_cause_has(const struct sidl_cause *cause, uint64_t call);
/* The innermost call behind this thread's call that came from that cohort or process (0 matches none), or
 * NULL. A call to it is a callback. With `only_waiting`, the cohort or the process must be waiting in that
 * call. `depth` gets the number of waiters. */
SIDL_SHARED const struct sidl_waiter *sidl_cause_find(uint64_t cohort, uint64_t process, bool only_waiting,
                                                      uint32_t *depth);

/* The rest needs the loop's lock. */

/* A proxy whose calls may be under way while their caller waits for something else. Their callbacks run in
 * any wait on that proxy, and in any wait of the thread that made its last call. */
struct sidl_origin {
    uint64_t id;
    pthread_t thread;
    /* Optional: takes a reference, to be released once that call is over. False if it cannot. */
    bool (*entrust)(struct sidl_origin *origin, uint64_t call, void *object);
    struct sidl_origin *prev, *next;
};
/* `id` is not 0. Closing one that is not open does nothing. */
SIDL_SHARED void sidl_origin_open(struct sidl_origin *origin, uint64_t id);
SIDL_SHARED void sidl_origin_close(struct sidl_origin *origin);
/* The open one with that id, or NULL. */
SIDL_SHARED struct sidl_origin *sidl_origin_find(uint64_t id);
/* The innermost of the cause's waiters whose origin is open in this process, or NULL. */
SIDL_SHARED const struct sidl_waiter *sidl_cause_origin(const struct sidl_cause *cause);

/* What running calls may owe something to, such as a proxy on which they have left callbacks under way. A
 * debt holds up no thread, only the call's outcome. All zeros is owed nothing. */
struct sidl_creditor {
    struct sidl_debt *debts;
};
/* Has this thread's call, if any, owe the creditor. False if memory ran out. */
SIDL_SHARED bool sidl_debt_add(struct sidl_creditor *creditor);
SIDL_SHARED void sidl_debts_pay(struct sidl_creditor *creditor);
/* Pays those of the calls that nothing from that process has led to. */
SIDL_SHARED void sidl_debts_forgive(struct sidl_creditor *creditor, uint64_t process);
/* For a cause that ends with debts. */
SIDL_SHARED void sidl_cause_cancel_debts(struct sidl_cause *cause);

#endif
