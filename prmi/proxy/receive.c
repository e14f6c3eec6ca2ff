/* Turns a call's outcome into results, or into an exception. */
#include "prmi/proxy/proxy.h"

#include "prmi/plan/shape.h"
#include "prmi/proxy/places.h"
#include "prmi/proxy/reference.h"
#include "prmi/wire/reduction.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/rmi/references.h"

static bool is_inout_array(const struct sidl_param *param)
{
    return param->mode == SIDL_MODE_INOUT && prmi_moves(param, SIDL_MODE_OUT);
}

/* Gives m_recv an array like the one that m_send had, unless it has brought one, or a place. */
static void supply_array(const struct sidl_param *param, const struct redist_shape *sent,
                         struct sidl__array *place, struct sidl__array **array, struct sidl_buffer *faults)
{
    if (place) {
        sidl__array_addRef(place);
        sidl__array_deleteRef(*array);
        *array = place;
    }
    const struct redist_shape given = prmi_shape_of(*array);
    if (prmi_same_lengths(&given, sent))
        return;
    sidl__array_deleteRef(*array);
    sidl_loop_lock();
    *array = sent->dims ? prmi_array_create(param, sent, true, faults) : NULL;
    sidl_loop_unlock();
}

/* A nonblocking call learns only now where its inout arrays are. */
static void aim_inout(struct prmi_call *call, void *const args[], struct sidl_buffer *faults)
{
    const struct sidl_method *method = call->entry->method;
    for (size_t i = 0; i < method->count && !prmi_faulty(faults); i++) {
        const struct sidl_param *param = &method->params[i];
        const struct redist_shape *sent = &call->plan->layout->each[i].shape;
        struct redist_shape shape;
        if (!is_inout_array(param))
            continue;
        if (param->kind == SIDL_KIND_ARRAY)
            supply_array(param, sent, call->places ? call->places[i].array : NULL, args[i], faults);
        if (prmi_measure_one(param, args[i], args, &shape, &call->receiver.views[i], faults) &&
            !prmi_same_lengths(&shape, sent))
            prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                           "argument '%s': %s_recv must get the lengths that %s_send had.", param->name,
                           method->name, method->name);
    }
}

/* The places of a synchronous call have been received into. Those of a nonblocking one have come too late. */
static void fill_places(struct prmi_call *call, void *const args[])
{
    const struct sidl_method *method = call->entry->method;
    void *results[method->count + 1];
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        results[i] = !prmi_moves(param, SIDL_MODE_OUT) ? NULL
                     : param->mode == SIDL_MODE_OUT    ? (void *)&call->receiver.arrays[i]
                                                       : args[i];
    }
    prmi_places_fill(method, results, call->places, call->receiver.schedule, &call->faults);
}

static void take_arrays(struct prmi_call *call, void *const args[])
{
    const struct sidl_method *method = call->entry->method;
    for (size_t i = 0; i <= method->count; i++) {
        if (method->params[i].mode != SIDL_MODE_OUT || !prmi_moves(&method->params[i], SIDL_MODE_OUT))
            continue;
        *(struct sidl__array **)args[i] = call->receiver.arrays[i];
        call->receiver.arrays[i] = NULL;
    }
}

struct agreement {
    struct prmi_awaited awaited;
    struct prmi_ballot ballot;
};

static bool is_decided(void *awaited)
{
    return prmi_ballot_is_decided(&SIDL_OWNER_OF(awaited, struct agreement, awaited)->ballot);
}

/* Raises on all ranks what the lowest has met with. */
static void agree_on_results(struct prmi_proxy *proxy, const struct prmi_call *call, sidl_BaseInterface *ex)
{
    const char *name = call->entry->method->name;
    struct agreement agreement = {.awaited = {is_decided, call->lane, .method = name, .is_for_cohort = true}};
    struct sidl_buffer faults = {0};
    if (*ex)
        prmi_fault_add(&faults, PRMI_NO_RANK, *ex);
    sidl_loop_lock();
    prmi_call_vote_on_results(call, prmi_bytes_of(&faults), &agreement.ballot);
    const bool has_ended = prmi_proxy_await(proxy, &agreement.awaited);
    sidl_buffer_free(&faults);
    struct sidl_reader shares = prmi_bytes_of(&agreement.ballot.result);
    if (agreement.ballot.is_void) {
        prmi_fault_say(&faults, PRMI_FAULT_LOST, "another rank of this cohort was lost.");
    } else if (shares.left > 0) {
        sidl_get_u32(&shares);
        const struct sidl_reader first = sidl_get_block(&shares);
        sidl_put(&faults, first.at, first.left);
    }
    prmi_ballot_clear(&agreement.ballot);
    sidl_channel_settle();
    sidl_loop_unlock();
    if (!has_ended) {
        prmi_proxy_raise_loss(proxy, name, ex);
    } else if (prmi_faulty(&faults)) {
        sidl_release(*ex);
        *ex = NULL;
        prmi_fault_raise(faults.data, faults.size, proxy->caller.name, name, ex);
    }
    sidl_buffer_free(&faults);
}

/* Other ranks may have had the outcome before the callee was lost. */
static void raise_loss(struct prmi_proxy *proxy, const struct prmi_call *call, sidl_BaseInterface *ex)
{
    sidl_loop_lock();
    if (prmi_call_has_vote(call))
        prmi_call_vote_on_results(call, prmi_bytes_of(&proxy->caller.faults), NULL);
    sidl_channel_settle();
    sidl_loop_unlock();
    prmi_proxy_raise_loss(proxy, call->entry->method->name, ex);
}

/* A relaxed call's failure comes again for the flush, which all ranks make. */
static void note_echo(const struct prmi_call *call)
{
    struct prmi_caller *caller = call->lane->caller;
    sidl_loop_lock();
    struct prmi_sent *sent = prmi_caller_lane_sent(call->lane, call->sequence);
    if (sent)
        sent->is_echo = true;
    else
        caller->echoes += caller->echoes < caller->failures.count;
    sidl_loop_unlock();
}

static void take_values(struct prmi_proxy *proxy, const struct prmi_call *call, struct sidl_reader values,
                        void *const args[], sidl_io_Deserializer decoder, sidl_BaseInterface *ex)
{
    const struct prmi_entry *entry = call->entry;
    struct prmi_references references = {proxy->cohort, proxy->caller.opening.uuid, call->sequence,
                                         .lane = call->lane->number};
    struct sidl_peer peer = {.replier = proxy};
    const struct sidl_rules rules =
        call->is_independent ? sidl_ordinary_rules(&peer) : prmi_reference_rules(&references);
    if (!*ex && entry->traits.returns_values) {
        sidl_decoder_aim(decoder, values.at, values.left, SIDL_DIALECT_NATIVE);
        sidl_unpack_reply(entry->method, args, decoder, &rules, ex);
    }
    const bool has_unpacked = !*ex && entry->traits.returns_values;
    if (prmi_call_has_vote(call))
        agree_on_results(proxy, call, ex);
    else if (!references.made.data)
        return;
    if (!*ex && references.made.data)
        prmi_references_connect(&references, ex);
    if (*ex && has_unpacked)
        sidl_discard_reply(entry->method, args, entry->method->count + 1U, &rules);
    sidl_release_all(&references.made);
}

static void raise_faults(const struct prmi_proxy *proxy, const struct prmi_call *call,
                         struct sidl_reader faults, sidl_BaseInterface *ex)
{
    prmi_proxy_raise(proxy, faults, call->entry->method->name, ex);
}

/* Nothing but the numbers of a plain method, which then has those that it reduces among them. */
static bool has_plain_reply(const struct prmi_call *call)
{
    return call->entry->is_plain && !call->is_lost && !(call->flags & PRMI_REPLY_RICH) &&
           !prmi_faulty(&call->faults) && call->reply->size == call->entry->reply.size;
}

__attribute__((noinline)) static void take_outcome(struct prmi_proxy *proxy, struct prmi_call *call,
                                                   void *const args[], struct prmi_scratch *scratch,
                                                   sidl_BaseInterface *ex)
{
    const struct prmi_traits traits = call->entry->traits;
    const struct prmi_outcome outcome =
        prmi_outcome_of(call->flags, sidl_reader_of(call->reply->data, call->reply->size));
    const bool has_succeeded = !call->is_lost && outcome.faults.left == 0;
    if (has_succeeded && traits.returns && !prmi_faulty(&call->faults)) {
        if (!prmi_receiver_is_whole(&call->receiver))
            prmi_fault_say(&call->faults, PRMI_FAULT_PROTOCOL, "its parallel results did not come.");
        else if (call->mode == PRMI_NONBLOCKING)
            aim_inout(call, args, &call->faults);
        if (!prmi_faulty(&call->faults) && prmi_receiver_finish(&call->receiver, &call->faults) &&
            call->places)
            fill_places(call, args);
    }
    if (call->is_lost)
        raise_loss(proxy, call, ex);
    else if (!has_succeeded || prmi_faulty(&call->faults))
        raise_faults(proxy, call, has_succeeded ? prmi_bytes_of(&call->faults) : outcome.faults, ex);
    if (!has_succeeded && (call->flags & PRMI_REPLY_EARLY) && call->mode != PRMI_SYNCHRONOUS)
        note_echo(call);
    if (has_succeeded && (traits.returns_values || traits.returns))
        take_values(proxy, call, outcome.values, args, scratch->decoder, ex);
    if (!*ex && traits.reduces)
        prmi_reductions_get(call->entry->method, args, outcome.reductions, ex);
    if (!*ex && traits.returns)
        take_arrays(call, args);
}

__attribute__((noinline)) static void end_call(struct prmi_call *call)
{
    const bool is_settled =
        !call->is_independent && !call->is_lost && !(call->flags & (PRMI_REPLY_EARLY | PRMI_REPLY_REFUSED));
    sidl_loop_lock();
    if (call->flags & PRMI_REPLY_REFUSED)
        prmi_kept_end_claims(call->lane, call->sequence);
    if (call->entry->traits.returns_references && !call->is_independent) {
        prmi_caller_lane_unpin(call->lane, call->sequence);
        sidl_channel_settle();
    }
    struct prmi_kept *due = is_settled ? prmi_kept_take(call->lane, call->sequence + 1) : NULL;
    prmi_call_end(call);
    sidl_loop_unlock();
    prmi_kept_release(due);
}

void prmi_proxy_conclude(struct prmi_proxy *proxy, struct prmi_call *call, void *const args[],
                         struct prmi_scratch *scratch, sidl_BaseInterface *ex)
{
    if (has_plain_reply(call))
        prmi_numbers_get(&call->entry->reply, call->reply->data, args);
    else
        take_outcome(proxy, call, args, scratch, ex);
    if (call->plan || call->receiver.strays || call->into || call->faults.data ||
        call->entry->traits.returns_references || call->has_kept_objects)
        end_call(call);
}
