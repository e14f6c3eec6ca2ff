/* One end of a message, for a direct copy between two processes of a host. All of it needs the loop's lock.
 */
#ifndef PRMI_PLAN_DIRECT_H
#define PRMI_PLAN_DIRECT_H

#include "prmi/plan/schedule.h"
#include "sidl/runtime/io/direct.h"

/* Its owner recalls it before it changes any of this. */
struct prmi_direct {
    struct sidl_direct base;
    bool gives;
    const struct prmi_message *message;
    uint64_t orders;
    /* Its bytes lie in these arrays, one for each parameter; */
    const struct redist_view *views;
    const bool *are_given; /* a receiver's: those that are not its own to give up */
    /* or, if this is set, packed there from the offset `packed_from` on. */
    unsigned char *packed;
    size_t packed_from;

    struct prmi_far_segment *far; /* the other end, once they have met */
    size_t far_from;              /* its `packed_from` */
};

/* An end of that message, for its owner to tell where its bytes lie. */
struct prmi_direct prmi_direct_for(const struct prmi_message *message, uint64_t orders, bool gives);
/* Whether the schedule's arrays are large enough to gain by it. Those that fit into the cache pass more
 * quickly through a ring that stays there too, but less so once they have been copied aside. */
bool prmi_direct_pays(const struct prmi_schedule *schedule, bool is_detached);

#endif
