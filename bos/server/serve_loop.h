/* One serve loop, from its first step to its end. */
#ifndef BOS_SERVER_SERVE_LOOP_H
#define BOS_SERVER_SERVE_LOOP_H

#include "bos/thread/executor.h"

enum bos_loop_kind { BOS_LOOP_UNTIL_STOPPED, BOS_LOOP_CLIENTS, BOS_LOOP_CALLS, BOS_LOOP_POLL };

struct bos_loop {
    /* What the program asks for. */
    const char *function;
    enum bos_loop_kind kind;
    size_t count;                     /* of clients or calls */
    void *object;                     /* whose calls are counted */
    struct prmi_target *target;       /* that object's */
    const struct sidl_method *method; /* the only one that is counted, or NULL */
    struct prmi_order *order;
    unsigned mark; /* for interrupts */
    bool is_in_background;
    bool is_interrupt_wanted; /* for one in the background, by the thread that waits for it */

    /* Kept while it runs. */
    struct prmi_order *solo; /* of the objects on this rank alone; NULL if that is `order` */
    struct prmi_filter filter;
    uint64_t number; /* among this rank's loops, from 1 */
    uint64_t seen;   /* bos_changes when it last looked */
    double stall_seconds;
    int ran;
    bool has_asked_stop, has_asked_interrupt, is_closed;
};

/* Runs the loop to its end, and raises unless that is a regular one. Collective. Needs the loop's lock, which
 * it gives up while it waits or user code runs. */
void bos_loop_run_locked(struct bos_loop *loop, sidl_BaseInterface *ex);
/* Whether this rank knows of a stop for the loop, which another thread runs. Needs the lock. */
bool bos_loop_has_stop(const struct bos_loop *loop);
/* Tells the other ranks that this one enters no more loops, and forgets all stops. True if it has entered
 * any. Without the lock. */
bool bos_loops_finish(void);

#endif
