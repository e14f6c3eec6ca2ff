/* Counts an order's proxies and calls, and finds the caller ranks that a call waits for. */
#include "prmi/callee/report/status.h"

#include <stdio.h>
#include <sys/param.h>

#include "prmi/callee/waves.h"

enum prmi_lack prmi_lane_list_missing(const struct prmi_lane *lane, uint64_t sequence,
                                      struct sidl_buffer *ranks)
{
    const struct prmi_session *session = lane->session;
    const struct prmi_pending *call =
        prmi_ring_has(&lane->ring, sequence) ? prmi_lane_at(lane, sequence) : NULL;
    if (prmi_lane_is_planning(lane) && lane->waves->head.header.sequence <= sequence)
        return prmi_waves_list_missing(lane->waves, ranks) ? PRMI_LACKS_OWN_PLAN : PRMI_LACKS_PLAN;
    if (sequence < lane->ran + lane->is_running || (call && call->is_refused))
        return PRMI_LACKS_NO_PLAN;
    for (const struct prmi_remote_caller *remote = session->remotes; remote; remote = remote->hh.next)
        if (prmi_among(session->partners, remote->rank) && remote->headers[lane->number > 0] <= sequence)
            sidl_put_u32(ranks, (uint32_t)remote->rank);
    for (size_t i = 0; call && call->receiver.schedule && i < call->receiver.schedule->message_count; i++)
        if (prmi_receiver_awaits(&call->receiver, call->receiver.schedule->messages[i].peer))
            sidl_put_u32(ranks, (uint32_t)call->receiver.schedule->messages[i].peer);
    return PRMI_LACKS_NO_PLAN;
}

static void describe_lane(const struct prmi_lane *lane, struct prmi_status *status)
{
    const uint64_t next = lane->ran + lane->is_running;
    status->queued += lane->ring.tail > next ? lane->ring.tail - next : 0;
    const uint64_t planned = prmi_lane_is_planning(lane) ? lane->waves->head.header.sequence : UINT64_MAX;
    for (uint64_t sequence = MAX(lane->ring.head, MIN(lane->ready, planned));
         sequence < lane->ring.tail && !*status->waiting; sequence++) {
        const struct prmi_pending *call = prmi_lane_at(lane, sequence);
        const struct sidl_method *method =
            call->entry ? call->entry->method
                        : prmi_method_by_key(lane->session->type, call->summary.first.key);
        struct sidl_buffer ranks = {0};
        prmi_lane_list_missing(lane, sequence, &ranks);
        struct sidl_reader first = prmi_bytes_of(&ranks);
        if (method && ranks.size > 0)
            snprintf(status->waiting, sizeof status->waiting, "%s.%s waits for caller rank %u%s",
                     lane->session->type->name, method->name, sidl_get_u32(&first),
                     ranks.size > sizeof(uint32_t) ? " and others" : "");
        sidl_buffer_free(&ranks);
    }
}

void prmi_order_describe(const struct prmi_order *order, struct prmi_status *status)
{
    status->ran += order->ran;
    for (const struct prmi_session *session = order->sessions; session; session = session->hh.next) {
        status->clients += session->role == PRMI_CLIENT && session->is_counted && !session->is_dropped;
        status->proxies += session->is_counted && !session->is_dropped;
        for (const struct prmi_lane *lane = session->lanes; lane; lane = lane->sibling)
            describe_lane(lane, status);
    }
}
