/* Which waiting calls led to the call that a thread runs. This is how a callback finds its thread. */
#ifndef SIDL_RUNTIME_CAUSE_H
#define SIDL_RUNTIME_CAUSE_H

#include "sidl/runtime/buffer.h"

/* One synchronous call, and who waits in it. `cohort` is 0 unless the whole cohort does. */
struct sidl_waiter {
    uint64_t call, cohort, process;
};

/* The waiters, outermost first. All zeros is empty, and allocates nothing. */
struct sidl_chain {
    struct sidl_waiter *waiters;
    uint32_t count;
};

/* A random number that names this process, and one that no other call anywhere has. Neither is 0. */
uint64_t sidl_process_id(void);
uint64_t sidl_new_call_id(void);

/* Writes the chain of the call that this thread runs, if any. */
void sidl_chain_put(struct sidl_buffer *to);
/* False for damaged bytes, a chain past the nesting limit, or lack of memory. */
bool sidl_chain_get(struct sidl_reader *from, struct sidl_chain *chain);
void sidl_chain_free(struct sidl_chain *chain);

/* Something to finish before the running call's outcome is sent. */
struct sidl_debt {
    void (*settle)(struct sidl_debt *debt); /* runs without the loop's lock */
    struct sidl_cause *owner;               /* NULL unless owed */
    struct sidl_debt *prev, *next;
};

/* Why a call runs: its caller's chain, and the caller itself if that waits (else `caller.call` is 0). */
struct sidl_cause {
    struct sidl_chain chain;
    struct sidl_waiter caller;
    struct sidl_debt *debts;
    struct sidl_cause *outer;
};

/* Bracket the running of a call on this thread. Leaving settles the debts. */
void sidl_cause_enter(struct sidl_cause *cause);
void sidl_cause_leave(struct sidl_cause *cause);
/* True if `call` is among the cause's waiters. */
bool sidl_cause_has(const struct sidl_cause *cause, uint64_t call);
/* The innermost waiter behind this thread's call that is in that cohort or process (0 matches none), or NULL.
 * A call to it is a callback. `depth` gets the number of waiters. */
const struct sidl_waiter *sidl_cause_find(uint64_t cohort, uint64_t process, uint32_t *depth);
/* Adds a debt to this thread's call unless it is owed already; takes one back. */
void sidl_debt_add(struct sidl_debt *debt);
void sidl_debt_cancel(struct sidl_debt *debt);

#endif
