/* Independent calls in their home rank: taken by the loop, run by the executor, and answered. They use no
 * sequence number, and wait for the collective calls before them. */
#include "prmi/callee/independent.h"

#include "prmi/callee/session.h"
#include "prmi/cohort/activity.h"
#include "prmi/wire/scratch.h"
#include "sidl/runtime/io/callbacks.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/orphans.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/upcalls.h"
#include "sidl/runtime/rmi/exec.h"
#include "sidl/runtime/rmi/references.h"

struct prmi_independent_call {
    struct sidl_job job;
    struct prmi_remote_caller *remote;
    const struct prmi_entry *entry;
    void *object;
    struct prmi_header header; /* of its answer */
    uint64_t after;
    int32_t rank; /* this one */
    bool is_native;
    struct sidl_reader values;
    struct sidl_buffer storage; /* of long values; later of an answer that is held back for its callbacks */
    struct prmi_independent_call *prev, *next; /* in its lane; later among its session's held */
    unsigned char short_values[];
};

static void execute(struct prmi_independent_call *call, struct prmi_scratch *scratch, sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = call->entry;
    struct sidl_peer peer = {call->is_native ? &call->remote->offers : NULL, call->is_native,
                             .is_caller = true};
    const struct sidl_rules rules = sidl_ordinary_rules(&peer);
    struct sidl_frame frame;
    sidl_put(&scratch->reply, &call->header, sizeof call->header);
    if (!sidl_frame_open(&frame, entry->method, ex))
        return;
    if (entry->traits.takes_values) {
        sidl_decoder_aim(scratch->decoder, call->values.at, call->values.left, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(&frame, scratch->decoder, &rules, ex);
    }
    if (!*ex)
        sidl_frame_run(&frame, call->object, ex);
    if (!*ex && entry->traits.returns_values && call->header.mode != PRMI_ONEWAY) {
        sidl_encoder_aim(scratch->encoder, &scratch->reply, SIDL_DIALECT_NATIVE);
        sidl_pack_reply(&frame, scratch->encoder, &rules, ex);
    }
    sidl_frame_close(&frame);
}

/* Frees the faults. */
static void put_failure(struct sidl_buffer *to, struct prmi_header header, struct sidl_buffer *faults)
{
    header.flags = PRMI_REPLY_RICH;
    sidl_buffer_clear(to);
    sidl_put(to, &header, sizeof header);
    prmi_put_failure(to, faults);
    sidl_buffer_free(faults);
}

/* Makes `message` the answer of a call that has thrown, or has no memory for its results. Takes `thrown`. */
static void put_any_failure(struct sidl_buffer *message, struct prmi_header header, sidl_BaseInterface thrown)
{
    struct sidl_buffer faults = {.failed = message->failed && !thrown};
    if (thrown)
        prmi_fault_add(&faults, PRMI_NO_RANK, thrown);
    if (prmi_faulty(&faults))
        put_failure(message, header, &faults);
    sidl_release(thrown);
}

static void answer(struct prmi_remote_caller *remote, struct sidl_buffer *message)
{
    if (remote->channel && !prmi_whole_send(remote->channel, message))
        prmi_session_fail(remote->session, PRMI_FAULT_MEMORY, "the callee has no memory for its reply.");
}

static void end_call(struct prmi_independent_call *call)
{
    struct prmi_session *session = call->remote->session;
    if (--session->independent_calls == 0 && session->role == PRMI_ORDINARY && call->remote->is_leaving)
        prmi_session_lose(session, &(struct sidl_buffer){0});
    sidl_chain_free(&call->job.cause.chain);
    sidl_buffer_free(&call->storage);
    prmi_session_release(session);
    free(call);
}

static void answer_held(struct sidl_cause *cause)
{
    struct prmi_independent_call *call = SIDL_OWNER_OF(cause, struct prmi_independent_call, job.cause);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): an answered call has left the list */
    DL_DELETE(call->remote->session->held, call);
    answer(call->remote, &call->storage);
    end_call(call);
}

void prmi_session_answer_held(struct prmi_session *session)
{
    while (session->held) {
        struct sidl_cause *cause = &session->held->job.cause;
        sidl_cause_cancel_debts(cause);
        answer_held(cause);
    }
}

static void run_method(struct prmi_independent_call *call, struct prmi_scratch *scratch,
                       sidl_BaseInterface *ex)
{
    const struct prmi_activity before = prmi_activity_swap(
        (struct prmi_activity){PRMI_RUNNING, call->remote->session->type->name, call->entry->method->name});
    sidl_cause_enter(&call->job.cause);
    execute(call, scratch, ex);
    sidl_cause_leave(&call->job.cause);
    prmi_activity_swap(before);
}

static void run_job(struct sidl_job *job, bool cancelled)
{
    struct prmi_independent_call *call = SIDL_OWNER_OF(job, struct prmi_independent_call, job);
    struct prmi_remote_caller *remote = call->remote;
    sidl_BaseInterface ex = NULL;
    struct sidl_buffer spare = {0}, faults = {0};
    struct prmi_scratch *scratch = cancelled ? NULL : prmi_scratch_take(&ex);
    struct sidl_buffer *message = scratch ? &scratch->reply : &spare;
    if (scratch)
        run_method(call, scratch, &ex);
    if (cancelled) {
        prmi_fault_ended(&faults, call->rank);
        put_failure(message, call->header, &faults);
    } else if (ex || message->failed) {
        put_any_failure(message, call->header, ex);
    }
    sidl_release(call->object);
    sidl_loop_lock();
    if (job->cause.debts && remote->channel) {
        sidl_buffer_free(&call->storage);
        call->storage = *message;
        *message = (struct sidl_buffer){0};
        job->cause.cleared = answer_held;
        DL_APPEND(remote->session->held, call);
    } else {
        sidl_cause_cancel_debts(&job->cause);
        answer(remote, message);
        end_call(call);
    }
    sidl_channel_settle();
    sidl_loop_unlock();
    sidl_buffer_free(&spare);
    prmi_scratch_give(scratch);
}

/* Upkeep runs no user code, so the loop answers it, whether or not this process serves. */
static void run_upkeep(struct prmi_independent_call *call)
{
    sidl_BaseInterface ex = NULL;
    struct sidl_buffer spare = {0};
    struct prmi_scratch *scratch = prmi_scratch_take(&ex);
    struct sidl_buffer *message = scratch ? &scratch->reply : &spare;
    call->object = call->remote->session->object;
    if (scratch)
        execute(call, scratch, &ex);
    put_any_failure(message, call->header, ex);
    answer(call->remote, message);
    end_call(call);
    sidl_buffer_free(&spare);
    prmi_scratch_give(scratch);
}

void prmi_lane_release_independent(struct prmi_lane *lane, bool drops_the_rest)
{
    struct prmi_independent_call *call, *next;
    DL_FOREACH_SAFE (lane->independent_calls, call, next) {
        /* Its caller rank may be ahead of one whose call is further back in the queue. */
        if (call->after > lane->ran && !drops_the_rest)
            continue;
        DL_DELETE(lane->independent_calls, call);
        if (call->after > lane->ran) {
            end_call(call);
            continue;
        }
        call->object = sidl_retain(lane->session->object);
        sidl_upcalls_loaded()->submit(&call->job);
    }
}

/* Does for a caller what it would have done with the class's description. */
static void check_signature(const struct sidl_type *type, struct sidl_reader description,
                            struct sidl_buffer *faults)
{
    sidl_BaseInterface ex = NULL;
    const struct sidl_type *expected = sidl_description_decode(description.at, description.left);
    if (!expected || expected->method_count != 1)
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "the method's description came damaged.");
    else if (!sidl_description_check(type, expected->methods, &ex))
        prmi_fault_add(faults, PRMI_NO_RANK, ex);
    sidl_release(ex);
    sidl_description_free(expected);
}

static bool is_callable(const struct prmi_entry *entry)
{
    return entry && !(entry->method->flags & SIDL_METHOD_COLLECTIVE) && entry->method->thunk &&
           (sidl_method_is_common(entry->method) || strcmp(entry->method->name, "deleteRef") != 0);
}

/* Reads what follows the values. */
static void read_rest(struct prmi_independent_call *call, unsigned flags, struct sidl_reader rest,
                      struct sidl_buffer *faults)
{
    const struct prmi_session *session = call->remote->session;
    struct sidl_cause *cause = &call->job.cause;
    call->after = sidl_get_u64(&rest);
    if (!sidl_chain_get(&rest, &cause->chain))
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "calls are nested deeper than PRMI_MAX_DEPTH.");
    else if (flags & PRMI_CALL_UNCHECKED)
        check_signature(session->type, sidl_get_block(&rest), faults);
    if (!prmi_faulty(faults) && !is_callable(call->entry))
        prmi_fault_say(faults, PRMI_FAULT_USAGE, "the object has no such independent method.");
    const struct sidl_waiter caller = {
        call->header.sequence, session->cohort, call->remote->process, prmi_origin_id(session->uuid),
        call->header.mode == PRMI_SYNCHRONOUS ? SIDL_PROCESS_WAITS : SIDL_NOBODY_WAITS};
    if (session->role == PRMI_ORDINARY && call->header.mode == PRMI_ONEWAY)
        sidl_cause_set_oneway_caller(cause, caller);
    else
        cause->caller = caller;
}

/* NULL after a fault; but a call may come with one too. */
static struct prmi_independent_call *create(struct prmi_remote_caller *remote,
                                            const struct prmi_whole *message, struct prmi_header header,
                                            struct sidl_buffer *faults)
{
    struct prmi_session *session = remote->session;
    struct sidl_reader rest = message->rest;
    const uint64_t key = sidl_get_u64(&rest);
    const struct sidl_reader values = sidl_get_block(&rest);
    const size_t copied = message->storage ? 0 : values.left;
    struct prmi_independent_call *call = rest.failed ? NULL : malloc(sizeof *call + copied);
    if (!call) {
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "the callee cannot take the call, which is %s.",
                       message->refusal ? message->refusal : "damaged, or too long for its memory");
        return NULL;
    }
    *call = (struct prmi_independent_call){{.run = run_job},
                                           remote,
                                           prmi_session_entry(session, key),
                                           .header = header,
                                           .rank = session->order->tree.rank,
                                           .is_native = !session->is_foreign,
                                           .values = values};
    session->references++;
    session->independent_calls++;
    read_rest(call, message->header.flags, rest, faults);
    if (message->storage) {
        call->storage = *message->storage;
        *message->storage = (struct sidl_buffer){0};
    } else if (copied > 0) {
        call->values.at = memcpy(call->short_values, values.at, copied);
    }
    return call;
}

void prmi_take_independent(void *context, const struct prmi_whole *message)
{
    struct prmi_remote_caller *remote = context;
    struct prmi_lane *lane = prmi_session_lane(remote->session, message->header.lane);
    const struct prmi_header header = {PRMI_ANSWER, message->header.lane, message->header.mode,
                                       .sequence = message->header.sequence};
    struct sidl_buffer faults = {0};
    struct prmi_independent_call *call = create(remote, message, header, &faults);
    if (prmi_faulty(&faults)) {
        struct sidl_buffer failure = {0};
        put_failure(&failure, header, &faults);
        answer(remote, &failure);
        sidl_buffer_free(&failure);
        if (call)
            end_call(call);
    } else if (sidl_method_is_upkeep(call->entry->method)) {
        run_upkeep(call);
    } else {
        DL_APPEND(lane->independent_calls, call);
        prmi_lane_release_independent(lane, false);
    }
}
