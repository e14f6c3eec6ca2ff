/* Objects in collective calls. A parallel object travels as the URLs of its ranks, each followed by a
 * newline, and an ordinary proxy as "=" and its URL. Nothing here needs the loop's lock. */
#ifndef PRMI_REFERENCE_H
#define PRMI_REFERENCE_H

#include "prmi/cohort.h"
#include "sidl/runtime/marshal.h"

/* One message's references. The proxy's id, the lane and the number name the objects that it makes parallel,
 * so that ranks need not confer. */
struct prmi_references {
    const struct prmi_cohort *cohort;
    const unsigned char *uuid;
    uint64_t sequence;
    uint8_t lane;
    bool is_foreign;
    unsigned count;
    struct sidl_buffer held; /* a reference to each object that was exported */
};

struct sidl_rules prmi_reference_rules(struct prmi_references *references);
/* For a call that was refused, whose ranks may have given different objects: takes back the ids that it gave.
 */
void prmi_references_revoke(const struct prmi_references *references);
/* Releases those in a buffer of pointers, and frees it. */
void prmi_release_all(struct sidl_buffer *objects);

#endif
