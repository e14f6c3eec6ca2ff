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
};

/* The cohort of one that any process is, started or not. */
extern const struct prmi_cohort prmi_alone;

/* Makes an initialized context this process's. Collective. */
void prmi_cohort_adopt(sidl_prmi_ParallelContext context, sidl_BaseInterface *ex);
/* Finalizes and releases the context. Collective. */
void prmi_cohort_leave(sidl_BaseInterface *ex);
/* Releases the context of a start that has failed, and leaves MPI running, so that the failure can be told.
 */
void prmi_cohort_forget(void);
/* NULL before the library has started. */
const struct prmi_cohort *prmi_cohort_started(void);
/* Starts the library if need be, which is collective. NULL after an exception. */
const struct prmi_cohort *prmi_cohort(sidl_BaseInterface *ex);
bool prmi_cohort_position(int32_t *rank, int32_t *size, sidl_BaseInterface *ex);

/* A way for a thread's exchanges other than the context's. */
struct prmi_scope {
    /* Makes `all`, for each rank, u32 the rank and its bytes as a block. */
    void (*gather)(struct prmi_scope *scope, struct sidl_reader mine, struct sidl_buffer *all,
                   sidl_BaseInterface *ex);
};

/* Has this thread's exchanges go that way, or with NULL through the context. Gives the way before. */
struct prmi_scope *prmi_cohort_enter(struct prmi_scope *scope);

/* Appends each rank's bytes to `all` as a block, in rank order. Collective, also with an exception pending:
 * then every rank raises the lowest rank's. False after an exception. */
bool prmi_cohort_gather(const struct prmi_cohort *cohort, const void *mine, size_t size,
                        struct sidl_buffer *all, sidl_BaseInterface *ex);
/* Such a gathering of nothing: true if no rank has an exception. */
bool prmi_cohort_agree(const struct prmi_cohort *cohort, sidl_BaseInterface *ex);
/* Such a gathering that replaces every rank's bytes by rank 0's. */
bool prmi_cohort_broadcast(const struct prmi_cohort *cohort, struct sidl_buffer *bytes,
                           sidl_BaseInterface *ex);

#endif
