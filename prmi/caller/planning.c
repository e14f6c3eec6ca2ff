/* A caller rank's part in a planning, beside its planner's: the waves come from its home, and its reports go
 * there. */
#include "prmi/caller/caller.h"

static void fail(void *lane, enum prmi_fault_kind kind, const char *text)
{
    prmi_caller_fail(((struct prmi_caller_lane *)lane)->caller, kind, text);
}

static void send_head(void *lane, SIDL_UNUSED bool to_callee, int32_t rank,
                      const struct prmi_planning_head *head, struct sidl_source *body)
{
    struct sidl_channel *channel = prmi_caller_channel(((struct prmi_caller_lane *)lane)->caller, rank);
    if (channel)
        sidl_channel_send(channel, head, sizeof *head, body);
    else if (body)
        body->done(body);
}

static void report(void *lane, const struct prmi_planning_head *head, struct sidl_reader bytes)
{
    struct sidl_channel *channel = ((struct prmi_caller_lane *)lane)->caller->home->channel;
    struct sidl_buffer message = {0};
    sidl_put(&message, head, sizeof *head);
    sidl_put(&message, bytes.at, bytes.left);
    if (message.failed)
        fail(lane, PRMI_FAULT_MEMORY, "out of memory for its plan.");
    else if (channel)
        sidl_channel_send(channel, message.data, message.size, NULL);
    sidl_buffer_free(&message);
}

struct prmi_schedule *prmi_caller_lane_end_planning(struct prmi_caller_lane *lane)
{
    struct prmi_planner *planner = lane->planner;
    lane->planner = NULL;
    return prmi_planner_end(planner);
}

/* A call goes by the bounds and parts that it was made with, however late it is planned. */
static void start(struct prmi_caller_lane *lane, struct prmi_header header)
{
    static const struct prmi_planner_owner owner = {send_head, report, fail};
    const struct prmi_sent *sent = prmi_caller_lane_sent(lane, header.sequence);
    const bool is_back = header.flags & PRMI_PLANNING_BACK;
    if (!sent || !(sent->plan || (sent->layout && !is_back))) {
        fail(lane, PRMI_FAULT_PROTOCOL, "the callee plans a call that this rank does not have.");
        return;
    }
    struct prmi_planner_start start = {&owner,
                                       lane,
                                       header,
                                       sent->plan ? sent->plan->layout : sent->layout,
                                       is_back ? sent->plan->there : NULL,
                                       .type = lane->caller->name};
    memcpy(&start.proxy, lane->caller->opening.uuid, sizeof start.proxy);
    lane->planner = prmi_planner_start(&start);
    if (!lane->planner)
        fail(lane, PRMI_FAULT_MEMORY, "out of memory for its plan.");
}

struct sidl_sink *prmi_take_wave(struct prmi_caller_lane *lane, int32_t peer, struct sidl_reader message,
                                 size_t body_size)
{
    struct prmi_planning_head head;
    sidl_get(&message, &head, sizeof head);
    const enum prmi_wave wave = head.header.mode;
    if (wave == PRMI_WAVE_ASK || wave == PRMI_WAVE_END)
        prmi_schedule_release(prmi_caller_lane_end_planning(lane));
    if (wave == PRMI_WAVE_ASK)
        start(lane, head.header);
    else if (lane->planner && wave < PRMI_WAVE_END)
        prmi_planner_follow(lane->planner, &head, message, lane->plans);
    else if (lane->planner)
        return prmi_planner_take(lane->planner, true, peer, &head, body_size);
    return NULL;
}

/* Waiting saves a copy, and lets the next calls use the plan; but the counts of records are new at each call,
 * and waiting for the other ranks' would make every call a barrier.
 *
 * Where messages move only inside the library, a call must wait if it is to leave at all. But it must not
 * once another rank has left it, since that may now wait for this one in MPI. */
bool prmi_call_waits_for_plan(const struct prmi_call *call)
{
    const struct prmi_caller_lane *lane = call->lane;
    const struct prmi_sent *sent = prmi_caller_lane_sent(lane, call->sequence);
    const struct sidl_channel *home = lane->caller->home->channel;
    if (call->plan || prmi_call_is_over(call) || !sent || !sent->layout)
        return false;
    if (call->mode == PRMI_SYNCHRONOUS || !home)
        return true;
    if (!home->needs_caller)
        return !prmi_layout_has_records(sent->layout);
    return call->sequence >= lane->ahead;
}
