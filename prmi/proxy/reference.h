/* Objects in collective calls. A parallel object travels as a line that says whose it is, and then the URLs
 * of its ranks, each followed by a newline; an ordinary proxy as "=" and its URL. Nothing here needs the
 * loop's lock. */
#ifndef PRMI_PROXY_REFERENCE_H
#define PRMI_PROXY_REFERENCE_H

#include "prmi/cohort/cohort.h"
#include "prmi/target/claim.h"
#include "sidl/runtime/marshal/marshal.h"

/* One message's references. The proxy's id, the lane and the number name the objects that it makes parallel
 * and the proxies that it makes, so that ranks need not confer. */
struct prmi_references {
    const struct prmi_cohort *cohort;
    const unsigned char *uuid;
    uint64_t sequence;
    uint8_t lane;
    bool is_foreign;
    bool is_request;                      /* the message has a call's arguments */
    unsigned attempt;                     /* tells calls apart that were packed for one number */
    struct prmi_caller_lane *caller_lane; /* of a call that is being sent; else NULL */
    const char *method;                   /* of that call */
    bool has_given_up; /* the time limit or an interrupt has ended a wait, and broken the proxy */
    unsigned count;
    uint64_t hash;           /* of the local objects that such a call passes */
    struct sidl_buffer held; /* a reference to each object that was exported */
    struct sidl_buffer made; /* and to each proxy that was imported, none of which has dialled yet */
};

struct sidl_rules prmi_reference_rules(struct prmi_references *references);
/* How the ids that the message gives begin. */
void prmi_references_stem(const struct prmi_references *references, char stem[PRMI_STEM_SIZE]);
/* Once all ranks have made their proxies: has them dial. Those of a result then wait until they are
 * connected. */
void prmi_references_connect(struct prmi_references *references, sidl_BaseInterface *ex);

#endif
