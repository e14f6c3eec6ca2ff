/* Reports failed calls to rank 0, and answers refused ones. */
#include "prmi/callee/refusal.h"

#include "prmi/callee/plan_vote.h"
#include "prmi/callee/records.h"
#include "prmi/callee/session.h"

void prmi_pending_refuse(struct prmi_pending *call, struct sidl_reader faults)
{
    struct prmi_lane *lane = call->lane;
    if (call->is_refused)
        return;
    call->is_refused = true;
    if (call->wants_plan)
        prmi_pending_stop_holding(call);
    if (lane->session->order->tree.rank == 0)
        prmi_lane_post(lane, PRMI_DOWN_REFUSE, 0, call->sequence, faults);
    if (!lane->is_running || call->sequence != lane->ran)
        prmi_receiver_clear(&call->receiver);
    struct sidl_buffer outcome = {0};
    prmi_put_failure(&outcome,
                     &(struct sidl_buffer){.data = (unsigned char *)faults.at, .size = faults.left});
    prmi_pending_reply(call, PRMI_REPLY_RICH | PRMI_REPLY_REFUSED, prmi_bytes_of(&outcome));
    sidl_buffer_free(&outcome);
    prmi_pending_vote_on_pieces(call);
}

void prmi_take_failure(struct prmi_pending *call, struct sidl_reader faults)
{
    if (call->sequence < call->lane->reported)
        prmi_pending_refuse(call, faults);
    else if (!prmi_faulty(&call->failure))
        sidl_put(&call->failure, faults.at, faults.left);
}

void prmi_pending_fail(struct prmi_pending *call, struct sidl_buffer *faults)
{
    if (!call->is_failed && !call->is_refused) {
        call->is_failed = true;
        prmi_receiver_clear(&call->receiver);
        prmi_fault_blame(faults, "callee", call->lane->session->order->tree.rank);
        if (call->lane->session->order->tree.rank > 0)
            prmi_lane_post(call->lane, PRMI_UP_FAIL, 0, call->sequence, prmi_bytes_of(faults));
        else if (call->sequence < call->lane->limit)
            prmi_take_failure(call, prmi_bytes_of(faults));
        prmi_pending_vote_on_pieces(call);
    }
    sidl_buffer_free(faults);
}

void prmi_pending_fail_with(struct prmi_pending *call, enum prmi_fault_kind kind, const char *text)
{
    struct sidl_buffer faults = {0};
    prmi_fault_say(&faults, kind, "%s", text);
    prmi_pending_fail(call, &faults);
}
