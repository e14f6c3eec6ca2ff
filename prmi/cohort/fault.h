/* Faults: failures as bytes, which any thread may make and pass on, and which become exceptions only in the
 * user's thread. A buffer holds any number of them, one after another; an empty one means success. */
#ifndef PRMI_COHORT_FAULT_H
#define PRMI_COHORT_FAULT_H

#include "redistrib/part/part.h"
#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/io/channel.h"
#include "sidl_BaseInterface.h"

#define PRMI_LAYOUT_EXCEPTION "sidl.prmi.LayoutException"
#define PRMI_MISMATCH_EXCEPTION "sidl.prmi.MismatchException"
#define PRMI_LOST_EXCEPTION "sidl.prmi.PeerLostException"
#define PRMI_RANK_EXCEPTION "sidl.prmi.RankException"
#define PRMI_THREAD_EXCEPTION "sidl.prmi.ThreadSupportException"
#define PRMI_TIMEOUT_EXCEPTION "sidl.rmi.TimeOutException"
#define PRMI_USAGE_EXCEPTION "sidl.PreViolation"

/* For a setting that has reached only some ranks. */
#define PRMI_FORWARDING_ADVICE                                                                               \
    "`prmi run` passes all PRMI_ settings on; Open MPI's mpiexec passes one to other hosts only with -x "    \
    "NAME."

enum prmi_fault_kind {
    PRMI_FAULT_THROWN, /* an exception by value */
    PRMI_FAULT_LAYOUT,
    PRMI_FAULT_MISMATCH,
    PRMI_FAULT_LOST,
    PRMI_FAULT_RANK,
    PRMI_FAULT_TIMEOUT,
    PRMI_FAULT_MEMORY,
    PRMI_FAULT_PROTOCOL,
    PRMI_FAULT_NO_OBJECT,
    PRMI_FAULT_WRONG_TYPE,
    PRMI_FAULT_USAGE,
    PRMI_FAULT_INTERRUPTED,
    PRMI_FAULT_CHANNEL /* plus an enum sidl_loss */
};

enum { PRMI_NO_RANK = -1 };

/* Appends one of the library's own. The text leaves out the method, which raising puts in front. */
void prmi_fault_say(struct sidl_buffer *faults, enum prmi_fault_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds to the text of the first fault that it arose on that rank of the "caller" or the "callee". */
void prmi_fault_blame(struct sidl_buffer *faults, const char *side, int32_t rank);
/* Appends that this callee rank has been finalized. */
void prmi_fault_ended(struct sidl_buffer *faults, int32_t rank);
/* Appends the planner's refusal of an argument. */
void prmi_fault_layout(struct sidl_buffer *faults, const char *argument, const struct redist_error *error);
/* Appends what a callee rank threw, or with PRMI_NO_RANK any other exception. Runs user code. */
void prmi_fault_add(struct sidl_buffer *faults, int32_t rank, sidl_BaseInterface thrown);

static inline enum prmi_fault_kind prmi_fault_of_loss(enum sidl_loss loss)
{
    return (enum prmi_fault_kind)(PRMI_FAULT_CHANNEL + (int)loss);
}

/* A buffer that ran out of memory counts as a fault. */
static inline bool prmi_faulty(const struct sidl_buffer *faults)
{
    return faults->size > 0 || faults->failed;
}

/* Writes the class and the note of the first fault. Runs no user code. */
void prmi_fault_summarize(struct sidl_reader faults, char *text, size_t size);
/* Raises the first fault, with the callee ranks' exceptions as its causes. `method` may be NULL. */
void prmi_fault_raise(const void *faults, size_t size, const char *type, const char *method,
                      sidl_BaseInterface *ex);

#endif
