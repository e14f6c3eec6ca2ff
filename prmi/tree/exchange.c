/* Waits for votes on the cohort's tree. */
#include "prmi/tree/exchange.h"

#include <math.h>

#include "prmi/export/export.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"

/* These need the lock. */
static void cast(const struct prmi_motion *motion, struct sidl_reader bytes, struct prmi_ballot *ballot)
{
    struct prmi_order *order = prmi_cohort_order();
    ballot->is_void = !order;
    if (!order)
        return;
    prmi_vote_cast(order, motion, bytes, ballot);
    prmi_order_flush(order);
}

/* The result is on its way down before this rank can enter a barrier. */
static void finish(struct prmi_ballot *ballot, struct sidl_buffer *faults)
{
    struct prmi_order *order = prmi_cohort_order();
    if (order)
        prmi_order_flush(order);
    sidl_channel_settle();
    if (ballot->is_void && order && prmi_faulty(&order->broken))
        sidl_put(faults, prmi_bytes_of(&order->broken).at, prmi_bytes_of(&order->broken).left);
    faults->failed |= ballot->is_void && !prmi_faulty(faults);
    prmi_ballot_clear(ballot);
}

static void gather(struct prmi_scope *scope, struct sidl_reader mine, struct sidl_buffer *all,
                   sidl_BaseInterface *ex)
{
    struct prmi_meeting *meeting = SIDL_OWNER_OF(scope, struct prmi_meeting, scope);
    struct prmi_ballot ballot = {0};
    struct sidl_buffer faults = {0};
    const struct sidl_wait wait = {prmi_ballot_is_decided, .context = &ballot, .seconds = INFINITY,
                                   .place = prmi_call_id(meeting->motion.uuid, meeting->motion.topic,
                                                         meeting->motion.sequence + meeting->motion.index)};
    sidl_loop_lock();
    cast(&meeting->motion, mine, &ballot);
    meeting->motion.index++;
    if (!sidl_upcalls_loaded()->wait(&wait))
        prmi_fault_say(&faults, PRMI_FAULT_INTERRUPTED,
                       "prmi_interrupt has ended the wait for the other ranks.");
    *all = ballot.result;
    ballot.result = (struct sidl_buffer){0};
    finish(&ballot, &faults);
    sidl_loop_unlock();
    if (prmi_faulty(&faults))
        prmi_fault_raise(faults.data, faults.size, "an exchange within the cohort", NULL, ex);
    sidl_buffer_free(&faults);
}

void prmi_meeting_start(struct prmi_meeting *meeting, struct prmi_motion motion)
{
    *meeting = (struct prmi_meeting){{gather}, motion};
}

bool prmi_meet_in_favour(const struct prmi_motion *motion, bool is_in_favour)
{
    struct prmi_ballot ballot = {0};
    struct sidl_buffer faults = {0};
    sidl_loop_lock();
    cast(motion, sidl_reader_of("", !is_in_favour), &ballot);
    sidl_loop_wait(prmi_ballot_is_decided, &ballot, INFINITY);
    const bool is_carried = !ballot.is_void && ballot.result.size == 0;
    finish(&ballot, &faults);
    sidl_loop_unlock();
    sidl_buffer_free(&faults);
    return is_carried;
}
