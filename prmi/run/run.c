/* Turns a pending call into arguments, and runs its method on all ranks or on none. */
#include "prmi/run/run.h"

#include "prmi/cohort/activity.h"
#include "prmi/cohort/trace.h"
#include "prmi/tree/meeting.h"
#include "sidl/runtime/object/activation.h"
#include "sidl/runtime/object/object.h"

/* Arguments of this size may find memory on one rank and not on another. */
enum { LARGE_VALUES = 16 << 10 };

static _Thread_local struct prmi_running *current __attribute__((tls_model("initial-exec")));

struct prmi_running *prmi_running(void)
{
    return current;
}

static void take_arrays(struct prmi_pending *call, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = frame->method;
    if (!prmi_receiver_finish(&call->receiver, method, &call->result.faults))
        return;
    for (size_t i = 0; i < method->count && !*ex; i++) {
        struct sidl__array *array = call->receiver.arrays[i];
        call->receiver.arrays[i] = NULL;
        if (array && method->params[i].kind == SIDL_KIND_RARRAY)
            sidl_frame_set_rarray(frame, i, array, ex);
        else if (array)
            *(struct sidl__array **)frame->args[i] = array;
    }
}

static void take_arguments(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    if (!*ex && sidl_frame_open(frame, run->method, ex) && traits->takes_values) {
        const struct sidl_rules rules = prmi_reference_rules(&run->references);
        sidl_decoder_aim(run->scratch->decoder, call->values.data, call->values.size, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(frame, run->scratch->decoder, &rules, ex);
    }
    if (!*ex && traits->gives)
        take_arrays(call, frame, ex);
    if (!*ex && !prmi_faulty(&call->result.faults) &&
        (traits->takes_rarrays || traits->takes_parallel_rarrays))
        sidl_frame_check(frame, ex);
}

/* Whether some ranks may fail to take the arguments while others do not. All ranks find the same. */
static bool may_split(const struct prmi_running *run)
{
    const struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    if (run->references.cohort->size == 1 || prmi_may_run_early(call->entry, call->lane->session->order))
        return false;
    return traits->takes_references || traits->takes_copies || call->values.size > LARGE_VALUES ||
           (call->plan && call->plan->there->may_combine) ||
           (traits->takes_parallel_rarrays && (traits->takes_rarrays || !call->plan->is_proven));
}

static void note_exception(struct prmi_pending *call, sidl_BaseInterface *ex)
{
    if (*ex)
        prmi_fault_add(&call->result.faults, call->lane->session->order->rank, *ex);
    sidl_release(*ex);
    *ex = NULL;
}

/* Each rank's own faults go up with its result, so the vote needs only a byte of them. */
static bool is_unanimous(struct prmi_pending *call, enum prmi_topic topic)
{
    const struct prmi_lane *lane = call->lane;
    const struct prmi_motion motion =
        prmi_motion_of(topic, lane->session->uuid, lane->number, call->sequence);
    return prmi_meet_in_favour(&motion, !prmi_faulty(&call->result.faults));
}

/* Without memory for a few bytes, this rank can neither run the method nor keep the others from it. */
static void drop_out(const struct prmi_running *run)
{
    sidl_loop_lock();
    prmi_order_starve(run->call->lane->session->order);
    sidl_loop_unlock();
}

static bool can_run(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const bool votes = may_split(run);
    take_arguments(run, frame, ex);
    call->values.size = 0;
    if (*ex && !votes && run->references.cohort->size > 1 && !(run->method->flags & SIDL_METHOD_RELAXED) &&
        sidl_type_is(sidl_object_type(*ex), "sidl.MemAllocException"))
        drop_out(run);
    if (*ex)
        note_exception(call, ex);
    const bool runs = votes ? is_unanimous(call, PRMI_ON_ARGUMENTS) : !prmi_faulty(&call->result.faults);
    if (votes && runs && call->plan)
        call->plan->is_proven = true;
    if (runs && run->references.made.size > 0)
        prmi_references_connect(&run->references, ex);
    if (run->references.made.data)
        sidl_release_all(&run->references.made);
    return runs;
}

static void execute(struct prmi_running *run, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    struct sidl_frame frame;
    frame.method = NULL;
    bool has_results = can_run(run, &frame, ex);
    if (has_results) {
        sidl_frame_run(&frame, run->object, ex);
        has_results = !*ex;
        run->references.is_request = false;
        run->references.count = 0;
        /* The ranks' objects become parallel ones together or not at all. */
        if (traits->returns_references && run->references.cohort->size > 1 &&
            !prmi_may_run_early(call->entry, call->lane->session->order)) {
            note_exception(call, ex);
            has_results = is_unanimous(call, PRMI_ON_SUCCESS);
        }
    }
    if (has_results && (traits->returns_values || traits->reduces || traits->returns))
        prmi_give_results(run, &frame, ex);
    sidl_frame_close(&frame);
}

static void trace(const struct prmi_pending *call, double start)
{
    const struct prmi_session *session = call->lane->session;
    const double arrived = call->arrived > 0 && call->arrived < start ? call->arrived : start;
    const double times[] = {call->began, arrived, start, sidl_now()};
    uint64_t proxy;
    memcpy(&proxy, session->uuid, sizeof proxy);
    for (enum prmi_phase phase = PRMI_PHASE_TRANSFER; phase <= PRMI_PHASE_RUN && call->began > 0; phase++)
        prmi_trace(phase, true, session->type->name, call->entry->method->name, proxy, call->sequence,
                   times[phase - PRMI_PHASE_TRANSFER], times[phase - PRMI_PHASE_TRANSFER + 1]);
}

static void run_unlocked(struct prmi_running *run)
{
    struct prmi_pending *call = run->call;
    const struct prmi_session *session = call->lane->session;
    sidl_BaseInterface ex = NULL;
    struct prmi_running *outer = current;
    const struct prmi_activity before =
        prmi_activity_swap((struct prmi_activity){PRMI_RUNNING, session->type->name, run->method->name});
    const bool is_shared = session->order->size > 1;
    struct prmi_meeting meeting;
    if (is_shared)
        prmi_meeting_start(&meeting,
                           prmi_motion_of(PRMI_IN_METHOD, session->uuid, call->lane->number, call->sequence));
    struct prmi_scope *outer_scope = is_shared ? prmi_cohort_enter(&meeting.scope) : NULL;
    current = run;
    call->cause.is_of_cohort =
        session->order->size > 1 && !(call->entry->method->flags & SIDL_METHOD_RELAXED);
    sidl_cause_enter(&call->cause);
    run->scratch = prmi_scratch_take(&ex);
    execute(run, &ex);
    if (ex)
        note_exception(call, &ex);
    sidl_cause_leave(&call->cause);
    current = outer;
    if (is_shared)
        prmi_cohort_enter(outer_scope);
    prmi_activity_swap(before);
    if (run->shares)
        prmi_shares_free(run->shares);
}

void prmi_run(struct prmi_pending *call)
{
    struct prmi_session *session = call->lane->session;
    /* Member by member, which is quicker than clearing all of it first. */
    struct prmi_running run;
    run.call = call;
    run.object = session->object;
    run.method = call->entry->method;
    run.plan = call->plan;
    run.outer = sidl_activation_current();
    run.shares = NULL;
    run.must_hold = false;
    run.references.cohort = session->order->size > 1 ? prmi_cohort_started() : &prmi_alone;
    run.references.uuid = session->uuid;
    run.references.sequence = call->sequence;
    run.references.lane = call->lane->number;
    run.references.is_foreign = session->is_foreign;
    run.references.is_request = true;
    run.references.caller_lane = NULL;
    run.references.attempt = run.references.count = 0;
    run.references.held = run.references.made = (struct sidl_buffer){0};
    const double start = prmi_tracing ? sidl_now() : 0;
    if (call->plan)
        prmi_receiver_drop_strays(&call->receiver);
    sidl_channel_settle();
    sidl_loop_unlock();
    run_unlocked(&run);
    sidl_loop_lock();
    if (prmi_tracing)
        trace(call, start);
    if (call->entry->traits.returns || run.references.held.data) {
        prmi_finish_running(&run);
        return;
    }
    prmi_pending_finish(call, NULL);
    prmi_scratch_give(run.scratch);
}
