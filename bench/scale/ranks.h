/* What the object server and the user's calls do for a real rank, done for a simulated one. */
#ifndef BENCH_SCALE_RANKS_H
#define BENCH_SCALE_RANKS_H

#include "prmi/callee/state.h"

/* What the ranks of a side have found out together, in prmi_set_part. */
struct common_part {
    const char *name;
    uint64_t hash;
    int32_t ranks;
    bool has_boxes;
};

/* Takes the part. */
void rank_set_part(struct prmi_parts *parts, struct redist_part *part, struct common_part common);

/* The opening in a caller's first message. */
struct prmi_opening rank_read_opening(const void *message);
/* Opens the session, or refuses. */
void rank_greet(struct prmi_order *order, struct prmi_target *target, struct sidl_channel *channel,
                const struct prmi_opening *opening);
/* The `lost` of a channel that has not been greeted, and is its own context. */
void rank_hang_up(void *channel, enum sidl_loss loss, const char *why);

/* Finds the call that a serve loop would run next, or NULL. False if there is nothing at all to do. */
bool rank_serve(struct prmi_order *order, struct prmi_pending **call);

/* For the tree of a caller's ranks. */
extern const struct prmi_tree_owner rank_caller_owner;

#endif
