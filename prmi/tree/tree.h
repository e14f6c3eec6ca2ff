/* A tree of a cohort's ranks, as one of them sees it. It carries its owner's records up and down (record.h)
 * and holds votes (vote.h), over channels between neighbours (neighbour.h).
 *
 * Any two ranks can also speak directly (across.h).
 *
 * Each subtree is a range of ranks, led by its first, so that what goes up can be merged in rank order. When
 * a rank is lost, the tree breaks on all the others, for good. All of it needs the loop's lock, and never
 * waits. */
#ifndef PRMI_TREE_TREE_H
#define PRMI_TREE_TREE_H

#include "prmi/cohort/fault.h"
#include "prmi/wire/messages.h"
#include "sidl/runtime/io/loop.h"

enum { PRMI_MOST_CHILDREN = 32 };

struct prmi_tree;
struct prmi_record;

/* What a tree calls in its owner. The first three take a record, and are false for a kind that cannot come
 * that way, which breaks the tree. */
struct prmi_tree_owner {
    bool (*from_child)(struct prmi_tree *tree, int32_t child, const struct prmi_record *record,
                       struct sidl_reader bytes);
    bool (*from_parent)(struct prmi_tree *tree, const struct prmi_record *record, struct sidl_reader bytes);
    bool (*at_root)(struct prmi_tree *tree, const struct prmi_record *record, struct sidl_reader bytes);
    /* Begins each flush, so that the owner can post one record for many changes. */
    void (*flushing)(struct prmi_tree *tree);
    /* Once, when the channels have closed, and before the open votes become void. */
    void (*broken)(struct prmi_tree *tree);
    const char *name; /* of the cohort, in "rank 2 of the NAME's 4 was lost" */

    /* For an owner that sends across: a message from that rank, whose body's sink it gives, or NULL; and that
     * what was on its way between the two ranks may be lost. */
    struct sidl_sink *(*from_any)(struct prmi_tree *tree, int32_t rank, const struct prmi_record *record,
                                  struct sidl_reader bytes, size_t body_size);
    void (*cut_off)(struct prmi_tree *tree, int32_t rank, const char *why);
};

struct prmi_neighbour {
    struct prmi_tree *tree;
    struct sidl_channel *channel;
    int32_t rank;
    int32_t end; /* a child's subtree has the ranks from `rank` up to this */
};

struct prmi_tree {
    int32_t rank, size; /* the size is 0 before its start and after its end */
    int32_t child_count;
    bool is_joined;            /* the parent has answered */
    bool is_ending;            /* neighbours may go without breaking it */
    uint64_t id;               /* the same on all ranks */
    struct sidl_buffer broken; /* faults, once it is */
    const struct prmi_tree_owner *owner;
    struct sidl_buffer up, down; /* the records for the next flush */
    struct sidl_task flush;
    struct prmi_vote *votes; /* the open ones */
    /* Opens a channel to a rank that is no neighbour, as sidl_channel_open does. */
    struct sidl_channel *(*dial)(struct prmi_tree *tree, int32_t rank,
                                 const struct sidl_channel_handler *handler, void *context);
    struct prmi_stranger *strangers; /* those that it has a channel to */
    struct prmi_neighbour parent, children[PRMI_MOST_CHILDREN];
};

/* Makes a tree of this rank alone. The owner's table must outlast it. */
void prmi_tree_start(struct prmi_tree *tree, const struct prmi_tree_owner *owner);
/* Makes a tree that has just started one rank of `size`, each with at most `fan_out` children. */
void prmi_tree_place(struct prmi_tree *tree, int32_t rank, int32_t size, int32_t fan_out, uint64_t id);
/* Breaks it without telling the neighbours why, and frees all. Later votes on it are void.
 */
void prmi_tree_end(struct prmi_tree *tree);

/* Sends what has been posted. The loop does it too, at the end of a turn. */
void prmi_tree_flush(struct prmi_tree *tree);

/* Makes sure of that flush, for an owner that has something to post in `flushing`. */
static inline void prmi_tree_flush_soon(struct prmi_tree *tree)
{
    sidl_task_defer(&tree->flush);
}

/* Passes a whole message to the children at once. */
void prmi_tree_send_down(struct prmi_tree *tree, const void *message, size_t size);

/* Closes its channel, if it has one, after sending the notice, if there is any. */
void prmi_neighbour_close(struct prmi_neighbour *neighbour, const struct sidl_buffer *notice);

/* Breaks the tree on all ranks. The first faults count. */
void prmi_tree_break(struct prmi_tree *tree, struct sidl_reader faults);
/* The same, with a fault that says how that rank was lost. */
void prmi_tree_lose_rank(struct prmi_tree *tree, int32_t rank, enum prmi_fault_kind kind, const char *why);
/* The same, because this rank has no memory to stay in step. */
void prmi_tree_break_for_memory(struct prmi_tree *tree);

/* Whether its messages move only while a user's thread is in the library. */
static inline bool prmi_tree_needs_caller(const struct prmi_tree *tree)
{
    const struct sidl_channel *channel = tree->rank > 0 ? tree->parent.channel : tree->children[0].channel;
    return channel && channel->needs_caller;
}

#endif
