/* A direct copy: a body that goes from its source's memory straight into its sink's, between two processes of
 * a host.
 *
 * Each end gives an outline of where its bytes lie, and meets the other's. Then either may copy any range.
 * The carrier decides who copies which, and sends the rest as ever. All of it needs the loop's lock. */
#ifndef SIDL_RUNTIME_IO_DIRECT_H
#define SIDL_RUNTIME_IO_DIRECT_H

#include <sys/uio.h>

#include "sidl/runtime/base/buffer.h"

enum { SIDL_MOST_REGIONS = 64, SIDL_MOST_RUNS = 128 };

/* Memory in which some of the bytes lie. */
struct sidl_region {
    char *start; /* in the process that has it */
    size_t size;
    /* A stopped peer may write a mapped region at any later time. So a sink allows it only for memory that it
     * gives back as a block, unseen, if the body does not arrive whole. */
    bool may_be_mapped;
    char *mapped; /* where this process has a region of the peer's; or NULL */
};

struct sidl_outline {
    size_t count;
    struct sidl_region regions[SIDL_MOST_REGIONS];
    struct sidl_buffer places; /* within those; only the two ends read it */
};

/* Bytes that lie in a row in both processes. */
struct sidl_runs {
    size_t count, capacity;
    struct iovec own[SIDL_MOST_RUNS], theirs[SIDL_MOST_RUNS];
};

struct sidl_direct;

struct sidl_direct_ops {
    /* Adds to an empty outline. False if its places would take more than `most` bytes. */
    bool (*outline)(struct sidl_direct *direct, struct sidl_outline *own, size_t most);
    /* False if the outline is of no use. It is not needed afterwards. */
    bool (*meet)(struct sidl_direct *direct, const struct sidl_outline *theirs);
    /* Copies what of the range is mapped, and lists the rest. False if that is too many runs. */
    bool (*copy)(struct sidl_direct *direct, size_t offset, size_t size, struct sidl_runs *rest);
    /* Undoes `meet`, if that was called. */
    void (*part)(struct sidl_direct *direct);
};

/* The carrier's hold on an end, while the peer may use its memory. */
struct sidl_lease {
    void (*end)(struct sidl_lease *lease);
    void (*hurry)(struct sidl_lease *lease); /* a source's */
};

/* Its owner sets the first group, and zeroes the rest. */
struct sidl_direct {
    const struct sidl_direct_ops *ops;
    bool is_unattended; /* a source's: no thread waits for it, so its process has better things to do */
    bool is_declined;   /* no more of it is copied directly; the carrier may set it too */

    struct sidl_lease *lease;
    size_t passed;   /* a source's: it is not needed before this offset */
    size_t taken;    /* a source's: how many of its last bytes the peer has copied, under the present lease */
    bool was_leased; /* a sink's: some of its bytes may come without a push */
};

/* Comes before the bytes of an end move, change or are given up. The peer harms that memory no more, and what
 * it reads there no longer counts. The body still arrives whole. Ignores NULL. */
static inline void sidl_direct_recall(struct sidl_direct *direct)
{
    if (direct && direct->lease)
        direct->lease->end(direct->lease);
}

/* Copies as much of a source as can be copied directly now. As with a send, sources' callbacks may run. */
static inline void sidl_direct_hurry(struct sidl_direct *direct)
{
    if (direct->lease)
        direct->lease->hurry(direct->lease);
}

#endif
