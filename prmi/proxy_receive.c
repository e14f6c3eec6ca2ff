/* Turns a call's outcome into results, or into an exception. */
#include "prmi/proxy.h"

#include "prmi/reduction.h"
#include "prmi/reference.h"
#include "prmi/shape.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/references.h"

static bool is_inout_array(const struct sidl_param *param)
{
    return param->mode == SIDL_MODE_INOUT && prmi_moves(param, SIDL_MODE_OUT);
}

/* Gives m_recv an array like the one that m_send had, unless it has brought one. */
static void supply_array(const struct sidl_param *param, const struct redist_shape *sent,
                         struct sidl__array **array, struct sidl_buffer *faults)
{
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
    struct sidl_reader shapes = prmi_bytes_of(&call->plan->shapes);
    struct redist_shape sent[method->count + 1];
    for (size_t i = 0; i < method->count; i++)
        if (prmi_is_laid_out(&method->params[i], SIDL_MODE_IN))
            prmi_shape_get(&shapes, &sent[i]);
    for (size_t i = 0; i < method->count && !prmi_faulty(faults); i++) {
        const struct sidl_param *param = &method->params[i];
        struct redist_shape shape;
        if (!is_inout_array(param))
            continue;
        if (param->kind == SIDL_KIND_ARRAY)
            supply_array(param, &sent[prmi_primal(method, i)], args[i], faults);
        if (prmi_measure_one(param, args[i], args, &shape, &call->intake.views[i], faults) &&
            !prmi_same_lengths(&shape, &sent[prmi_primal(method, i)]))
            prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                           "argument '%s': %s_recv must get the lengths that %s_send had.", param->name,
                           method->name, method->name);
    }
}

static void take_arrays(struct prmi_call *call, void *const args[])
{
    const struct sidl_method *method = call->entry->method;
    for (size_t i = 0; i <= method->count; i++) {
        if (method->params[i].mode != SIDL_MODE_OUT || !prmi_moves(&method->params[i], SIDL_MODE_OUT))
            continue;
        *(struct sidl__array **)args[i] = call->intake.arrays[i];
        call->intake.arrays[i] = NULL;
    }
}

static void unpin(struct prmi_caller *caller, const struct prmi_call *call)
{
    sidl_loop_lock();
    for (int32_t rank = caller->dependents.first; rank < caller->dependents.end; rank++) {
        struct sidl_channel *channel = prmi_caller_channel(caller, rank);
        if (channel)
            prmi_say(channel,
                     (struct prmi_header){PRMI_UNPIN, call->track->number, .sequence = call->sequence}, NULL,
                     0);
    }
    sidl_channel_settle();
    sidl_loop_unlock();
}

static void take_values(struct prmi_proxy *proxy, const struct prmi_call *call, struct sidl_reader values,
                        void *const args[], sidl_io_Deserializer decoder, sidl_BaseInterface *ex)
{
    struct prmi_references references = {.cohort = proxy->cohort};
    struct sidl_peer peer = {0};
    const struct sidl_rules rules =
        call->is_single ? sidl_ordinary_rules(&peer) : prmi_reference_rules(&references);
    sidl_decoder_aim(decoder, values.at, values.left, SIDL_DIALECT_NATIVE);
    sidl_unpack_reply(call->entry->method, args, decoder, &rules, ex);
    if (references.count > 0)
        unpin(&proxy->caller, call);
}

static void raise_faults(const struct prmi_proxy *proxy, const struct prmi_call *call,
                         struct sidl_reader faults, sidl_BaseInterface *ex)
{
    prmi_fault_raise(faults.at, faults.left, proxy->caller.name, call->entry->method->name, ex);
}

void prmi_proxy_conclude(struct prmi_proxy *proxy, struct prmi_call *call, void *const args[],
                         struct prmi_workbench *workbench, sidl_BaseInterface *ex)
{
    const struct prmi_traits traits = call->entry->traits;
    const struct prmi_outcome outcome =
        prmi_outcome_of(call->flags, sidl_reader_of(call->reply->data, call->reply->size));
    const bool has_succeeded = !call->is_lost && outcome.faults.left == 0;
    if (has_succeeded && traits.returns && !prmi_faulty(&call->faults)) {
        if (!prmi_intake_is_whole(&call->intake))
            prmi_fault_say(&call->faults, PRMI_FAULT_PROTOCOL, "its parallel results did not come.");
        else if (call->mode == PRMI_NONBLOCKING)
            aim_inout(call, args, &call->faults);
        if (!prmi_faulty(&call->faults))
            prmi_intake_finish(&call->intake, call->entry->method, &call->faults);
    }
    /* A caller's faults never change once they are set. */
    if (call->is_lost)
        raise_faults(proxy, call, prmi_bytes_of(&proxy->caller.faults), ex);
    else if (!has_succeeded || prmi_faulty(&call->faults))
        raise_faults(proxy, call, has_succeeded ? prmi_bytes_of(&call->faults) : outcome.faults, ex);
    if (!*ex && traits.returns_values)
        take_values(proxy, call, outcome.values, args, workbench->decoder, ex);
    if (!*ex && traits.reduces)
        prmi_reductions_get(call->entry->method, args, outcome.reductions, ex);
    if (!*ex && traits.returns)
        take_arrays(call, args);
    if (call->plan || call->intake.arrivals || call->faults.data) {
        sidl_loop_lock();
        prmi_call_end(call);
        sidl_loop_unlock();
    }
    if (proxy->keepsakes && !call->is_single && !(call->flags & (PRMI_REPLY_EARLY | PRMI_REPLY_REFUSED)) &&
        !*ex)
        prmi_proxy_forget_keepsakes(proxy, call->track, call->sequence + 1);
}
