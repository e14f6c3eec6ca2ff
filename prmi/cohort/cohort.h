/* This process's cohort: its context, and the exchanges that the library makes through it. The functions are
 * for user threads, without the loop's lock. */
#ifndef PRMI_COHORT_COHORT_H
#define PRMI_COHORT_COHORT_H

#include "sidl/runtime/base/buffer.h"
#include "sidl_prmi_ParallelContext.h"

struct prmi_cohort {
    sidl_prmi_ParallelContext context; /* NULL for a process that acts alone */
    int32_t rank, size;
    uint64_t id; /* the same on all its ranks; 0 for a process that acts alone */
    const struct prmi_collectives *collectives; /* the context's; a cohort of one needs none */
};

/* The cohort of one that any process is, started or not. */
extern const struct prmi_cohort prmi_alone;

/* Makes an initialized context this process's. Collective. */
void prmi_cohort_adopt(sidl_prmi_ParallelContext context, const struct prmi_collectives *collectives,
                       sidl_BaseInterface *ex);
/* Finalizes and releases the context. Collective. */
void prmi_cohort_leave(sidl_BaseInterface *ex);
/* Releases the context of a failed start, and leaves MPI running, so that the failure can be reported. */
void prmi_cohort_forget(void);
/* NULL before the library has started. */
const struct prmi_cohort *prmi_cohort_started(void);
/* Starts the library if need be, which is collective. NULL after an exception, as always in a check
 * (sidl_may_wait). */
const struct prmi_cohort *prmi_cohort(sidl_BaseInterface *ex);

/* Turns the summary of a range of ranks into that of a longer one, given the summary of the ranks that come
 * next. Neither is empty. The result must not depend on how the ranks are grouped. It may run in any thread,
 * with the loop's lock. */
typedef void prmi_merge(struct sidl_buffer *summary, struct sidl_reader next);

/* A way for a thread's exchanges other than the context's. */
struct prmi_scope {
    /* Makes `all` the summary of all ranks, each of which gives its own. */
    void (*vote)(struct prmi_scope *scope, struct sidl_reader mine, prmi_merge *merge,
                 struct sidl_buffer *all, sidl_BaseInterface *ex);
};

/* Has this thread's exchanges go that way, or with NULL through the context. Gives the way before. */
struct prmi_scope *prmi_cohort_enter(struct prmi_scope *scope);

/* The exchanges are collective, also with an exception pending: every rank then raises the lowest rank's.
 * Each is false after an exception. It takes memory for its result and, in a user's context, for one round of
 * allGather. */

/* Fills `all`, which is empty, with each rank's bytes as a block, in rank order. */
bool prmi_cohort_gather(const struct prmi_cohort *cohort, const void *mine, size_t size,
                        struct sidl_buffer *all, sidl_BaseInterface *ex);
/* Fills rank 0's `all`, which is empty, with the ranks' texts, one after another, and a terminator. The other
 * ranks' stays empty. */
bool prmi_cohort_collect(const struct prmi_cohort *cohort, const char *text, struct sidl_buffer *all,
                         sidl_BaseInterface *ex);
/* Replaces every rank's bytes by rank 0's. To compare the ranks' bytes, broadcast them and then agree. */
bool prmi_cohort_broadcast(const struct prmi_cohort *cohort, struct sidl_buffer *bytes,
                           sidl_BaseInterface *ex);
/* Replaces each value by its sum over all ranks, modulo 2^64. All give the same count, of at most
 * PRMI_MOST_SUMS. */
enum { PRMI_MOST_SUMS = 8 };
bool prmi_cohort_sum(const struct prmi_cohort *cohort, uint64_t values[], int count, sidl_BaseInterface *ex);
/* True if `holds` is true on some rank. */
bool prmi_cohort_any(const struct prmi_cohort *cohort, bool holds, sidl_BaseInterface *ex);
/* True if no rank has an exception. */
bool prmi_cohort_agree(const struct prmi_cohort *cohort, sidl_BaseInterface *ex);

#endif
