/* A target: one rank's instance of an object that collective calls can reach. It is attached to its
 * object. */
#ifndef PRMI_TARGET_TARGET_H
#define PRMI_TARGET_TARGET_H

#include "prmi/plan/parts.h"

enum { PRMI_STEM_SIZE = 64 };

/* One call's claim on a target's id; claim.h has the rules. */
struct prmi_claim {
    char stem[PRMI_STEM_SIZE];
    const struct prmi_caller_lane *lane; /* NULL for a call that is synchronous, or not yet sent */
    bool is_refused;
    struct prmi_claim *next;
};

/* The loop's lock guards it. */
struct prmi_target {
    void *object;
    struct prmi_parts parts;
    /* Once it is a rank of a parallel object: */
    uint64_t generation;
    int32_t ranks;
    char *id;   /* the same on all ranks */
    char *urls; /* of all ranks, each followed by a newline */

    bool is_lent; /* it was passed in a call, so its proxies may come and go without a serve loop */
    struct prmi_claim *claims; /* on its id, while that may yet be taken back */

    size_t proxies;   /* open ones, but for the prmi command's */
    bool is_deserted; /* the last of them has gone, and nobody has been told */
};

/* It is made if need be; NULL if memory ran out. Needs the lock. */
struct prmi_target *prmi_target_of(void *object);
/* NULL if the object has none. */
struct prmi_target *prmi_target_find(const void *object);
/* Has its id hold for good. Needs the lock. */
void prmi_claims_clear(struct prmi_target *target);

#endif
