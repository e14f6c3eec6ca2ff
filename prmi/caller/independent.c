/* A caller rank's independent calls, from their sending to their answers. They go to the home rank alone. */
#include "prmi/caller/caller.h"

#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/rmi/exec.h"

static void put_description(struct sidl_buffer *to, const struct sidl_method *method)
{
    struct sidl_buffer bytes = {0};
    sidl_description_encode(&(struct sidl_type){.name = method->name, .methods = method, .method_count = 1},
                            &bytes);
    sidl_put_block(to, bytes.data, bytes.size);
    to->failed |= bytes.failed;
    sidl_buffer_free(&bytes);
}

static void complete_message(const struct prmi_call *call, const struct prmi_request *request)
{
    const struct prmi_caller_lane *lane = call->lane;
    struct sidl_buffer *message = request->message;
    const uint8_t flags = call->entry->is_unchecked ? PRMI_CALL_UNCHECKED : 0;
    const struct prmi_call_head head = {
        {PRMI_INDEPENDENT, lane->number, (uint8_t)call->mode, flags, 0, call->sequence},
        call->entry->key,
        request->values};
    memcpy(message->data, &head, sizeof head);
    sidl_put_u64(message, lane->ring.tail);
    if (request->is_caused || (prmi_caller_is_ordinary(lane->caller) && sidl_cause_current()))
        sidl_chain_put(message, !request->is_caused);
    else
        sidl_put_u32(message, 0);
    if (call->entry->is_unchecked)
        put_description(message, call->entry->method);
}

/* False if memory ran out. */
static bool remember(const struct prmi_call *call, const struct prmi_request *request, bool owes)
{
    struct prmi_caller_lane *lane = call->lane;
    struct prmi_unanswered *sent = malloc(sizeof *sent);
    if (!sent)
        return false;
    *sent = (struct prmi_unanswered){call->sequence,  call->number,   call->entry->method,
                                     request->values, *request->held, .debtor = sidl_cause_current()};
    *request->held = (struct sidl_buffer){0};
    DL_APPEND(lane->unanswered, sent);
    lane->unanswered_calls++;
    lane->unanswered_bytes += sent->charge;
    return !owes || sidl_debt_add(&sent->until_answered);
}

static void forget(struct prmi_caller_lane *lane, struct prmi_unanswered *sent)
{
    DL_DELETE(lane->unanswered, sent);
    lane->unanswered_calls--;
    lane->unanswered_bytes -= sent->charge;
    if (sent->objects.data)
        sidl_release_all_later(&sent->objects);
    sidl_debts_pay(&sent->until_answered);
    free(sent);
}

void prmi_call_send_independent(struct prmi_call *call, struct prmi_caller_lane *lane,
                                const struct prmi_request *request, bool owes)
{
    struct prmi_caller *caller = lane->caller;
    call->lane = lane;
    call->is_independent = true;
    call->sequence = sidl_new_call_id();
    call->number = sidl_method_is_upkeep(call->entry->method) ? 0 : ++caller->independent_calls;
    call->is_lost = prmi_faulty(&caller->faults);
    if (call->is_lost)
        return;
    complete_message(call, request);
    if (call->mode != PRMI_ONEWAY)
        prmi_call_open(call);
    if ((call->mode != PRMI_SYNCHRONOUS && !remember(call, request, owes)) ||
        !prmi_whole_send(caller->home->channel, request->message)) {
        prmi_caller_fail(caller, PRMI_FAULT_MEMORY, "out of memory for a call.");
        call->is_lost = true;
    }
}

/* On a parallel proxy the numbers in messages are those of collective calls. Nobody has asked for upkeep. */
static void defer(struct prmi_caller *caller, uint64_t number, const struct sidl_method *method,
                  struct sidl_reader faults)
{
    if (!sidl_method_is_upkeep(method))
        prmi_caller_defer(caller, prmi_caller_is_ordinary(caller) ? number : 0, false, method->name, faults);
}

void prmi_call_abandon_independent(const struct prmi_call *call, struct sidl_reader faults)
{
    if (call->is_lost || faults.left > 0)
        defer(call->lane->caller, call->number, call->entry->method, faults);
}

static void take_outcome(struct prmi_caller_lane *lane, const struct prmi_whole *answer)
{
    const struct prmi_header *header = &answer->header;
    struct prmi_call *call =
        header->mode == PRMI_ONEWAY ? NULL : prmi_caller_lane_open_call(lane, header->sequence, true);
    struct prmi_unanswered *sent = header->mode == PRMI_SYNCHRONOUS ? NULL : lane->unanswered;
    while (sent && sent->id != header->sequence)
        sent = sent->next;
    if (call) {
        prmi_call_keep_reply(call, header->flags, answer->storage ? (struct sidl_reader){0} : answer->rest);
        prmi_call_close(call);
    } else if (sent && (header->flags & PRMI_REPLY_RICH)) {
        defer(lane->caller, sent->number, sent->method, prmi_outcome_of(header->flags, answer->rest).faults);
    }
    if (call && answer->storage) {
        sidl_buffer_free(call->reply);
        *call->reply = *answer->storage;
        *answer->storage = (struct sidl_buffer){0};
    }
    if (sent)
        forget(lane, sent);
}

static void take_refusal(struct prmi_caller_lane *lane, const struct prmi_whole *answer)
{
    struct sidl_buffer faults = {0}, outcome = {0};
    prmi_fault_say(&faults, PRMI_FAULT_PROTOCOL, "the method ran, but its reply is %s.", answer->refusal);
    prmi_put_failure(&outcome, &faults);
    struct prmi_whole failure = {answer->header, .rest = prmi_bytes_of(&outcome)};
    failure.header.flags = PRMI_REPLY_RICH;
    if (outcome.failed)
        prmi_caller_fail(lane->caller, PRMI_FAULT_MEMORY, "out of memory for a reply.");
    else
        take_outcome(lane, &failure);
    sidl_buffer_free(&faults);
    sidl_buffer_free(&outcome);
}

void prmi_take_answer(void *context, const struct prmi_whole *answer)
{
    struct prmi_caller *caller = context;
    struct prmi_caller_lane *lane = prmi_caller_lane(caller, answer->header.lane);
    if (answer->refusal)
        take_refusal(lane, answer);
    else
        take_outcome(lane, answer);
    if (lane->until_quiet.debts || caller->is_closing)
        prmi_caller_tidy_soon(caller);
}

void prmi_caller_lane_lose_unanswered(struct prmi_caller_lane *lane)
{
    while (lane->unanswered) {
        struct prmi_unanswered *sent = lane->unanswered;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a forgotten call has left the list */
        if (!prmi_caller_lane_open_call(lane, sent->id, true))
            defer(lane->caller, sent->number, sent->method, (struct sidl_reader){0});
        forget(lane, sent);
    }
}

size_t prmi_caller_unanswered(const struct prmi_caller *caller)
{
    size_t calls = 0;
    for (const struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        calls += lane->unanswered_calls;
    return calls;
}

void prmi_caller_forgive_debts(struct prmi_caller *caller)
{
    for (const struct prmi_caller_lane *lane = caller->lanes; lane; lane = lane->next)
        for (struct prmi_unanswered *sent = lane->unanswered; sent; sent = sent->next)
            if (!sidl_method_is_upkeep(sent->method))
                sidl_debts_forgive(&sent->until_answered, caller->welcome.process);
    sidl_debts_forgive(&caller->until_closed, caller->welcome.process);
}
