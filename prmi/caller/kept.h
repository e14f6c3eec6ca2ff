/* The objects that a proxy keeps for its collective calls. They are released where every rank knows that the
 * call is over, so that their destructors run together. */
#ifndef PRMI_CALLER_KEPT_H
#define PRMI_CALLER_KEPT_H

#include "prmi/target/claim.h"

struct prmi_caller;

struct prmi_kept {
    struct prmi_caller_lane *lane;
    uint64_t sequence;
    struct sidl_buffer objects; /* references */
    char stem[PRMI_STEM_SIZE];  /* of the ids that the call gave */
    struct prmi_kept *prev, *next;
};

/* These need the loop's lock. */

/* Takes the objects of an asynchronous call. NULL, and they stay for good, if memory ran out. */
struct prmi_kept *prmi_kept_add(struct prmi_caller_lane *lane, uint64_t sequence, struct sidl_buffer *objects,
                                const char *stem);
/* Takes an object that the callee has let go of in that call, as a sidl_origin's `entrust` does. */
bool prmi_kept_entrust(struct prmi_caller *caller, uint64_t call, void *object);
/* The program has learnt that this call was refused, though earlier ones may not be over. */
void prmi_kept_end_claims(const struct prmi_caller_lane *lane, uint64_t sequence);
/* Takes out those of the lane's calls before `sequence`. */
struct prmi_kept *prmi_kept_take(struct prmi_caller_lane *lane, uint64_t sequence);
/* Releases such a list, leaving any destructors to the executor. */
void prmi_kept_abandon(struct prmi_kept *list);

/* Releases such a list. For a user's thread, without the lock. */
void prmi_kept_release(struct prmi_kept *list);

#endif
