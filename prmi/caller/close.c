/* Closes a caller without anybody having to wait, and pays what running calls owe it. */
#include "prmi/caller/caller.h"

static bool is_quiet(const struct prmi_caller *caller)
{
    for (const struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        if (!prmi_caller_lane_is_quiet(lane))
            return false;
    return true;
}

bool prmi_caller_has_calls(const struct prmi_caller *caller)
{
    return !is_quiet(caller);
}

/* Nothing answers it but the ends of the channels. */
static void send_last_call(struct prmi_caller *caller)
{
    const struct prmi_caller_lane *lane = caller->last_lane;
    struct sidl_buffer *chain = &caller->last_chain;
    struct sidl_buffer message = {0};
    struct prmi_call_head head = {
        .header = {PRMI_CALL, lane->number, PRMI_CLOSE, PRMI_CALL_CAUSED, 0, lane->ring.tail}};
    sidl_put(&message, &head, sizeof head);
    sidl_put_block(&message, chain->data, chain->failed ? 0 : chain->size);
    head.header.flags = 0;
    for (struct prmi_remote_callee *remote = caller->remotes; remote; remote = remote->hh.next) {
        if (remote->channel && prmi_among(caller->partners, remote->rank))
            sidl_channel_send(remote->channel, message.failed ? (void *)&head : message.data,
                              message.failed ? sizeof head : message.size, NULL);
        if (remote->channel)
            prmi_say(remote->channel, (struct prmi_header){.kind = PRMI_FAREWELL}, NULL, 0);
    }
    sidl_buffer_free(&message);
    caller->has_said_last = true;
}

static bool has_partner(const struct prmi_caller *caller)
{
    for (const struct prmi_remote_callee *remote = caller->remotes; remote; remote = remote->hh.next)
        if (remote->channel && prmi_among(caller->partners, remote->rank))
            return true;
    return false;
}

/* The farewell follows its calls at once, and the callee closes the channel when it has answered them. */
static bool is_ordinary_closed(struct prmi_caller *caller)
{
    if (!caller->has_said_last && has_partner(caller) && caller->owed_objects == 0) {
        prmi_say(caller->home->channel, (struct prmi_header){.kind = PRMI_FAREWELL}, NULL, 0);
        caller->has_said_last = true;
    }
    return !has_partner(caller);
}

/* In a callback it lasts until the callee has let go of its object, which the call that waits then releases.
 */
static bool is_closed(struct prmi_caller *caller)
{
    if (prmi_caller_is_ordinary(caller))
        return is_ordinary_closed(caller);
    if (!is_quiet(caller) || (caller->is_dialled && !caller->is_connected && !caller->is_broken))
        return false;
    if (!caller->last_lane || !caller->is_connected)
        return true;
    if (!caller->has_said_last)
        send_last_call(caller);
    return caller->last_lane->number == 0 || !has_partner(caller);
}

void prmi_caller_tidy(struct prmi_caller *caller)
{
    sidl_task_cancel(&caller->tidy);
    if (caller->is_connected || caller->is_broken)
        sidl_debts_pay(&caller->until_connected);
    for (struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        if (prmi_caller_lane_is_quiet(lane))
            sidl_debts_pay(&lane->until_quiet);
    if (!caller->is_closing || caller->is_closed || !is_closed(caller))
        return;
    prmi_caller_hang_up(caller);
    caller->is_closed = true;
    sidl_task_cancel(&caller->tidy);
    sidl_debts_pay(&caller->until_connected);
    sidl_debts_pay(&caller->until_closed);
    if (caller->closed)
        caller->closed(caller);
}

static void tidy(struct sidl_task *task)
{
    prmi_caller_tidy(SIDL_OWNER_OF(task, struct prmi_caller, tidy));
}

void prmi_caller_tidy_soon(struct prmi_caller *caller)
{
    caller->tidy.run = tidy;
    if (!caller->is_closed)
        sidl_task_defer(&caller->tidy);
}

void prmi_caller_stop_owing(struct prmi_caller *caller)
{
    if (--caller->owed_objects == 0 && caller->is_closing)
        prmi_caller_tidy_soon(caller);
}

/* Whether the outcome of the call that this thread runs waits for all of the caller's calls already. */
static bool owes_all_calls(const struct prmi_caller *caller)
{
    for (const struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        for (const struct prmi_unanswered *sent = lane->unanswered; sent; sent = sent->next)
            if (!sent->until_answered.debts || sent->debtor != sidl_cause_current())
                return false;
    return caller->owed_objects == 0;
}

void prmi_caller_close(struct prmi_caller *caller, struct prmi_caller_lane *lane)
{
    caller->is_closing = true;
    caller->last_lane = lane;
    if (lane && lane->number > 0 && caller->is_dialled) {
        if (!prmi_caller_is_ordinary(caller))
            sidl_chain_put(&caller->last_chain, false);
        if (!prmi_caller_is_ordinary(caller) || owes_all_calls(caller))
            sidl_debt_add(&caller->until_closed);
    }
    prmi_caller_tidy(caller);
}
