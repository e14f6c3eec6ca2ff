/* Notes the faults of a running call, and finds out whether other ranks have any. */
#include "prmi/run/running.h"

#include "prmi/tree/exchange.h"
#include "sidl/runtime/object/object.h"

_Thread_local struct prmi_running *prmi_running __attribute__((tls_model("initial-exec")));

void prmi_running_note(struct prmi_running *run, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    if (*ex)
        prmi_fault_add(&call->result.faults, call->lane->session->order->tree.rank, *ex);
    sidl_release(*ex);
    *ex = NULL;
}

/* Each rank's own faults go up with its result, so the vote needs only a byte of them. */
bool prmi_running_agree(struct prmi_running *run, enum prmi_topic topic)
{
    const struct prmi_pending *call = run->call;
    const struct prmi_lane *lane = call->lane;
    const struct prmi_vote_id id = prmi_vote_id_of(topic, lane->session->uuid, lane->number, call->sequence);
    return prmi_vote_is_unanimous(&id, !prmi_faulty(&call->result.faults));
}
