/* A sweep along one dimension: it stops wherever the set of ranks that hold the index changes, and skips the
 * repetitions of a periodic pattern. */
#ifndef REDISTRIB_PLAN_SWEEP_H
#define REDISTRIB_PLAN_SWEEP_H

#include "redistrib/layout/axis.h"

struct redist_holder {
    enum redist_role role;
    const struct redist_axis *const *axes;
};

struct redist_cursor;

/* The signatures met so far, in a hash table whose empty slots are 0. */
struct redist_seen {
    uint64_t *slots;
    size_t count, capacity;
};

struct redist_sweep {
    /* Where it stands, and who holds that index. A member that holds it twice counts twice. */
    int64_t index;
    size_t holding[2];  /* by role */
    uint64_t signature; /* a hash of the holders */

    const struct redist_holder *members;
    struct redist_cursor *cursors, **heap, **inside;
    size_t heap_size;
    int64_t periodic_since;
    size_t steps, steps_to_next_look;
    struct redist_seen seen;
};

/* False if memory ran out. It must be ended in any case. */
bool redist_sweep_begin(struct redist_sweep *sweep, const struct redist_holder members[], size_t count,
                        int32_t dim);
/* False at the end. */
bool redist_sweep_next(struct redist_sweep *sweep);
/* A copy of the holders, of which there must be some, for the caller to free; or NULL if this function has
 * given the same set before. False if memory ran out. */
bool redist_sweep_new_holders(struct redist_sweep *sweep, struct redist_holder **holders);
void redist_sweep_end(struct redist_sweep *sweep);

#endif
