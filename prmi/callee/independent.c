/* Independent calls on a parallel proxy, in their home rank. They take no number, and wait for the calls
 * before them. */
#include "prmi/callee/independent.h"

#include "prmi/callee/session.h"
#include "prmi/cohort/activity.h"
#include "prmi/wire/scratch.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/references.h"

struct prmi_independent_call {
    struct sidl_job job;
    struct prmi_remote_caller *remote;
    const struct prmi_entry *entry;
    void *object;
    struct prmi_header header; /* of its answer */
    uint64_t after;
    int32_t rank;              /* this one */
    struct sidl_buffer answer; /* while it is held back for its callbacks */
    struct prmi_independent_call *prev, *next;
    size_t size;
    unsigned char values[];
};

static void execute(struct prmi_independent_call *independent, struct prmi_scratch *scratch,
                    sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = independent->entry;
    struct sidl_peer peer = {.is_native = !independent->remote->session->is_foreign, .is_caller = true};
    const struct sidl_rules rules = sidl_ordinary_rules(&peer);
    struct sidl_frame frame;
    if (!sidl_frame_open(&frame, entry->method, ex))
        return;
    if (entry->traits.takes_values) {
        sidl_decoder_aim(scratch->decoder, independent->values, independent->size, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(&frame, scratch->decoder, &rules, ex);
    }
    if (!*ex)
        sidl_frame_run(&frame, independent->object, ex);
    if (!*ex && entry->traits.returns_values) {
        sidl_encoder_aim(scratch->encoder, &scratch->reply, SIDL_DIALECT_NATIVE);
        sidl_pack_reply(&frame, scratch->encoder, &rules, ex);
    }
    sidl_frame_close(&frame);
}

/* Frees the faults. */
static void put_failure(struct sidl_buffer *to, struct prmi_header header, const struct prmi_entry *entry,
                        struct sidl_buffer *faults)
{
    header.flags = PRMI_REPLY_RICH;
    sidl_buffer_clear(to);
    sidl_put(to, &header, sizeof header);
    prmi_put_failure(to, faults);
    sidl_put_text(to, entry ? entry->method->name : "(an unknown method)");
    sidl_buffer_free(faults);
}

static void answer(struct prmi_remote_caller *remote, const struct sidl_buffer *message)
{
    if (message->failed)
        prmi_session_fail(remote->session, PRMI_FAULT_MEMORY, "the callee has no memory for its reply.");
    else if (remote->channel)
        sidl_channel_send(remote->channel, message->data, message->size, NULL);
}

static void end_independent(struct prmi_independent_call *independent)
{
    sidl_chain_free(&independent->job.cause.chain);
    sidl_buffer_free(&independent->answer);
    prmi_session_release(independent->remote->session);
    free(independent);
}

static void answer_late(struct sidl_cause *cause)
{
    struct prmi_independent_call *independent = SIDL_OWNER_OF(cause, struct prmi_independent_call, job.cause);
    answer(independent->remote, &independent->answer);
    end_independent(independent);
}

static void run_method(struct prmi_independent_call *independent, struct prmi_scratch *scratch,
                       sidl_BaseInterface *ex)
{
    const struct prmi_activity before = prmi_activity_swap((struct prmi_activity){
        PRMI_RUNNING, independent->remote->session->type->name, independent->entry->method->name});
    sidl_put(&scratch->reply, &independent->header, sizeof independent->header);
    sidl_cause_enter(&independent->job.cause);
    execute(independent, scratch, ex);
    sidl_cause_leave(&independent->job.cause);
    prmi_activity_swap(before);
}

static void run_independent(struct sidl_job *job, bool cancelled)
{
    struct prmi_independent_call *independent = SIDL_OWNER_OF(job, struct prmi_independent_call, job);
    sidl_BaseInterface ex = NULL;
    struct sidl_buffer faults = {0};
    struct prmi_scratch *scratch = cancelled ? NULL : prmi_scratch_take(&ex);
    struct sidl_buffer *message = scratch ? &scratch->reply : &independent->answer;
    if (scratch)
        run_method(independent, scratch, &ex);
    if (cancelled)
        prmi_fault_ended(&faults, independent->rank);
    else if (ex)
        prmi_fault_add(&faults, PRMI_NO_RANK, ex);
    faults.failed |= message->failed && !ex;
    if (prmi_faulty(&faults))
        put_failure(message, independent->header, independent->entry, &faults);
    sidl_release(ex);
    sidl_release(independent->object);
    sidl_loop_lock();
    if (job->cause.debts) {
        independent->answer = *message;
        *message = (struct sidl_buffer){0};
        job->cause.cleared = answer_late;
    } else {
        answer(independent->remote, message);
        end_independent(independent);
    }
    sidl_channel_settle();
    sidl_loop_unlock();
    prmi_scratch_give(scratch);
}

void prmi_lane_release_independent(struct prmi_lane *lane, bool drops_the_rest)
{
    struct prmi_independent_call *independent, *next;
    DL_FOREACH_SAFE (lane->independent_calls, independent, next) {
        /* Its caller rank may be ahead of one whose call is further back in the queue. */
        if (independent->after > lane->ran && !drops_the_rest)
            continue;
        DL_DELETE(lane->independent_calls, independent);
        if (independent->after > lane->ran) {
            end_independent(independent);
            continue;
        }
        independent->object = sidl_retain(lane->session->object);
        sidl_upcalls_loaded()->submit(&independent->job);
    }
}

void prmi_take_independent(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                           struct sidl_reader message)
{
    struct prmi_call_head head;
    sidl_get(&message, &head, sizeof head);
    head.header.kind = PRMI_ANSWER;
    const void *values = sidl_take(&message, head.values);
    const uint64_t after = sidl_get_u64(&message);
    const struct prmi_entry *entry = prmi_session_entry(remote->session, head.key);
    struct prmi_independent_call *independent =
        message.failed ? NULL : malloc(sizeof *independent + head.values);
    struct sidl_buffer faults = {0};
    struct sidl_chain chain = {0};
    if (!independent)
        prmi_fault_say(&faults, PRMI_FAULT_MEMORY,
                       "the callee has no memory for the call, or it came damaged.");
    else if (!entry || (entry->method->flags & SIDL_METHOD_COLLECTIVE) || !entry->method->thunk ||
             strcmp(entry->method->name, "deleteRef") == 0)
        prmi_fault_say(&faults, PRMI_FAULT_USAGE, "the object has no such independent method.");
    else if (!sidl_chain_get(&message, &chain))
        prmi_fault_say(&faults, PRMI_FAULT_PROTOCOL, "calls are nested deeper than PRMI_MAX_DEPTH.");
    if (!independent || prmi_faulty(&faults)) {
        struct sidl_buffer failure = {0};
        put_failure(&failure, head.header, entry, &faults);
        answer(remote, &failure);
        sidl_buffer_free(&failure);
        free(independent);
        return;
    }
    *independent = (struct prmi_independent_call){{.run = run_independent, .cause.chain = chain},
                                                  remote,
                                                  entry,
                                                  .header = head.header,
                                                  .after = after,
                                                  .rank = remote->session->order->tree.rank,
                                                  .size = head.values};
    independent->job.cause.caller = (struct sidl_waiter){
        head.header.sequence, remote->session->cohort, remote->process, prmi_origin_id(remote->session->uuid),
        head.header.mode == PRMI_SYNCHRONOUS ? SIDL_PROCESS_WAITS : SIDL_NOBODY_WAITS};
    if (head.values > 0)
        memcpy(independent->values, values, head.values);
    remote->session->references++;
    DL_APPEND(lane->independent_calls, independent);
    prmi_lane_release_independent(lane, false);
}
