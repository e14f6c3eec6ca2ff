/* Independent calls on a parallel proxy, in their home rank. They take no number, and wait for the calls
 * before them. */
#include "prmi/callee/callee.h"

#include "prmi/cohort/activity.h"
#include "prmi/wire/scratch.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/references.h"

struct prmi_single {
    struct sidl_job job;
    struct prmi_link *link;
    const struct prmi_entry *entry;
    void *object;
    struct prmi_header header; /* of its answer */
    uint64_t after;
    int32_t rank;              /* this one */
    struct sidl_buffer answer; /* while it is held back for its callbacks */
    struct prmi_single *prev, *next;
    size_t size;
    unsigned char values[];
};

static void execute(struct prmi_single *single, struct prmi_workbench *workbench, sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = single->entry;
    struct sidl_peer peer = {.is_native = !single->link->session->is_foreign, .is_caller = true};
    const struct sidl_rules rules = sidl_ordinary_rules(&peer);
    struct sidl_frame frame;
    if (!sidl_frame_open(&frame, entry->method, ex))
        return;
    if (entry->traits.takes_values) {
        sidl_decoder_aim(workbench->decoder, single->values, single->size, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(&frame, workbench->decoder, &rules, ex);
    }
    if (!*ex)
        sidl_frame_run(&frame, single->object, ex);
    if (!*ex && entry->traits.returns_values) {
        sidl_encoder_aim(workbench->encoder, &workbench->reply, SIDL_DIALECT_NATIVE);
        sidl_pack_reply(&frame, workbench->encoder, &rules, ex);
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

static void answer(struct prmi_link *link, const struct sidl_buffer *message)
{
    if (message->failed)
        prmi_session_fail(link->session, PRMI_FAULT_MEMORY, "the callee has no memory for its reply.");
    else if (link->channel)
        sidl_channel_send(link->channel, message->data, message->size, NULL);
}

static void end_single(struct prmi_single *single)
{
    sidl_chain_free(&single->job.cause.chain);
    sidl_buffer_free(&single->answer);
    prmi_session_release(single->link->session);
    free(single);
}

static void answer_late(struct sidl_cause *cause)
{
    struct prmi_single *single = SIDL_OWNER_OF(cause, struct prmi_single, job.cause);
    answer(single->link, &single->answer);
    end_single(single);
}

static void run_method(struct prmi_single *single, struct prmi_workbench *workbench, sidl_BaseInterface *ex)
{
    const struct prmi_doing before = prmi_doing_swap(
        (struct prmi_doing){PRMI_RUNNING, single->link->session->type->name, single->entry->method->name});
    sidl_put(&workbench->reply, &single->header, sizeof single->header);
    sidl_cause_enter(&single->job.cause);
    execute(single, workbench, ex);
    sidl_cause_leave(&single->job.cause);
    prmi_doing_swap(before);
}

static void run_single(struct sidl_job *job, bool cancelled)
{
    struct prmi_single *single = SIDL_OWNER_OF(job, struct prmi_single, job);
    sidl_BaseInterface ex = NULL;
    struct sidl_buffer faults = {0};
    struct prmi_workbench *workbench = cancelled ? NULL : prmi_workbench_take(&ex);
    struct sidl_buffer *message = workbench ? &workbench->reply : &single->answer;
    if (workbench)
        run_method(single, workbench, &ex);
    if (cancelled)
        prmi_fault_ended(&faults, single->rank);
    else if (ex)
        prmi_fault_add(&faults, PRMI_NO_RANK, ex);
    faults.failed |= message->failed && !ex;
    if (prmi_faulty(&faults))
        put_failure(message, single->header, single->entry, &faults);
    sidl_release(ex);
    sidl_release(single->object);
    sidl_loop_lock();
    if (job->cause.debts) {
        single->answer = *message;
        *message = (struct sidl_buffer){0};
        job->cause.cleared = answer_late;
    } else {
        answer(single->link, message);
        end_single(single);
    }
    sidl_channel_settle();
    sidl_loop_unlock();
    prmi_workbench_give(workbench);
}

void prmi_lane_release_singles(struct prmi_lane *lane, bool drops_the_rest)
{
    struct prmi_single *single, *next;
    DL_FOREACH_SAFE (lane->singles, single, next) {
        /* Its caller rank may be ahead of one whose call is further back in the queue. */
        if (single->after > lane->ran && !drops_the_rest)
            continue;
        DL_DELETE(lane->singles, single);
        if (single->after > lane->ran) {
            end_single(single);
            continue;
        }
        single->object = sidl_retain(lane->session->object);
        sidl_upcalls_loaded()->submit(&single->job);
    }
}

void prmi_take_single(struct prmi_link *link, struct prmi_lane *lane, struct sidl_reader message)
{
    struct prmi_call_head head;
    sidl_get(&message, &head, sizeof head);
    head.header.kind = PRMI_ANSWER;
    const void *values = sidl_take(&message, head.values);
    const uint64_t after = sidl_get_u64(&message);
    const struct prmi_entry *entry = prmi_session_entry(link->session, head.key);
    struct prmi_single *single = message.failed ? NULL : malloc(sizeof *single + head.values);
    struct sidl_buffer faults = {0};
    struct sidl_chain chain = {0};
    if (!single)
        prmi_fault_say(&faults, PRMI_FAULT_MEMORY,
                       "the callee has no memory for the call, or it came damaged.");
    else if (!entry || (entry->method->flags & SIDL_METHOD_COLLECTIVE) || !entry->method->thunk ||
             strcmp(entry->method->name, "deleteRef") == 0)
        prmi_fault_say(&faults, PRMI_FAULT_USAGE, "the object has no such independent method.");
    else if (!sidl_chain_get(&message, &chain))
        prmi_fault_say(&faults, PRMI_FAULT_PROTOCOL, "calls are nested deeper than PRMI_MAX_DEPTH.");
    if (!single || prmi_faulty(&faults)) {
        struct sidl_buffer failure = {0};
        put_failure(&failure, head.header, entry, &faults);
        answer(link, &failure);
        sidl_buffer_free(&failure);
        free(single);
        return;
    }
    *single = (struct prmi_single){{.run = run_single, .cause.chain = chain},
                                   link,
                                   entry,
                                   .header = head.header,
                                   .after = after,
                                   .rank = link->session->order->rank,
                                   .size = head.values};
    single->job.cause.caller = (struct sidl_waiter){
        head.header.sequence, link->session->cohort, link->process, prmi_origin_id(link->session->uuid),
        head.header.mode == PRMI_SYNCHRONOUS ? SIDL_PROCESS_WAITS : SIDL_NOBODY_WAITS};
    if (head.values > 0)
        memcpy(single->values, values, head.values);
    link->session->references++;
    DL_APPEND(lane->singles, single);
    prmi_lane_release_singles(lane, false);
}
