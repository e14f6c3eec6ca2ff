/* A target: one rank's instance of an object that collective calls can reach. It hangs on its object. */
#ifndef PRMI_TARGET_TARGET_H
#define PRMI_TARGET_TARGET_H

#include "prmi/plan/parts.h"
#include "sidl_BaseInterface.h"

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

/* An attribute of the class or else of its nearest ancestor that has it; or NULL. */
const char *prmi_type_grid(const struct sidl_type *type);
/* Raises unless the attributes `ranks` and `grid` of the type and its ancestors allow a cohort of that size.
 */
bool prmi_type_check_ranks(const struct sidl_type *type, int32_t size, sidl_BaseInterface *ex);

/* Releases a reference, leaving any destructors to the executor. Needs the lock. */
void prmi_release_later(void *object);

#endif
