/* An intake: the parcels that one rank receives in one call, unpacked straight into its arrays. What comes
 * before the plan is known is stashed until then. Unless it says otherwise, all of it needs the loop's lock.
 */
#ifndef PRMI_INTAKE_H
#define PRMI_INTAKE_H

#include "prmi/messages.h"
#include "prmi/schedule.h"
#include "sidlArray.h"

/* All zeros but for `arrived` is an empty one. */
struct prmi_intake {
    void (*arrived)(struct prmi_intake *intake); /* a parcel is whole */
    struct prmi_arrival *arrivals;
    bool starved; /* a parcel found no memory */

    /* Once it is bound: */
    struct prmi_schedule *schedule;
    uint64_t tag;
    size_t missing;
    bool stashes;
    struct redist_view *views;   /* for each parameter */
    struct sidl__array **arrays; /* those that it created; their new owner sets them to NULL */
};

/* The sink for a parcel that was packed by the plan `tag`, or NULL if it is of no use. */
struct sidl_sink *prmi_intake_accept(struct prmi_intake *intake, int32_t peer, uint64_t tag, uint64_t orders,
                                     size_t size);

enum prmi_inout {
    PRMI_INOUT_CREATED,
    PRMI_INOUT_GIVEN, /* the views are those of the arrays */
    PRMI_INOUT_LATER  /* the owner sets `views` before prmi_intake_finish */
};

/* Creates the arrays that the schedule fills. False after a fault. */
bool prmi_intake_bind(struct prmi_intake *intake, struct prmi_schedule *schedule, uint64_t tag,
                      const struct sidl_method *method, enum prmi_inout inout,
                      const struct redist_view given[], struct sidl_buffer *faults);

static inline bool prmi_intake_is_whole(const struct prmi_intake *intake)
{
    return intake->schedule && intake->missing == 0;
}

/* True if it is bound, and lacks some of that peer's parcel. */
bool prmi_intake_awaits(const struct prmi_intake *intake, int32_t peer);

/* Unpacks and combines what a whole intake has stashed. Needs no lock. False after a fault. */
bool prmi_intake_finish(struct prmi_intake *intake, const struct sidl_method *method,
                        struct sidl_buffer *faults);
/* Makes it empty again. The rest of a parcel that is under way is dropped. */
void prmi_intake_clear(struct prmi_intake *intake);

#endif
