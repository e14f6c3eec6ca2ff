/* A rehearsal: all ranks of both sides plan an array in one process, as they would apart. */
#ifndef REDISTRIB_EXCHANGE_REHEARSAL_H
#define REDISTRIB_EXCHANGE_REHEARSAL_H

#include "redistrib/layout/terms.h"
#include "redistrib/plan/plan.h"

/* What all ranks of a side have in common, and what each has of its own. */
struct redist_side {
    struct redist_member common;       /* its role, and all from its rank on, are left out */
    struct redist_part *const *parts;  /* for each rank; the list, or an entry, may be NULL */
    const struct redist_shape *shapes; /* the same; for receivers, only if they have arrays */
};

struct redist_rehearsal {
    struct redist_terms terms;
    struct redist_plan **plans[2]; /* by role, for each rank */
    /* The directory's work: the notes of all rounds, and the boxes that the ranks post in the last. */
    size_t notes, boxes;
};

/* The sides are by role, and one is the callee. The error is the one that a call would raise. It must be
 * cleared in any case. */
bool redist_rehearse(struct redist_rehearsal *rehearsal, const struct redist_side sides[2],
                     struct redist_error *error);
void redist_rehearsal_clear(struct redist_rehearsal *rehearsal);

/* The array that one rank would receive of one with these global bounds: its shape and, unless `part` is
 * NULL, a part that lists its indices. */
bool redist_rehearse_share(const struct redist_side *side, int32_t rank, const int64_t lower[],
                           const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                           struct redist_error *error);

#endif
