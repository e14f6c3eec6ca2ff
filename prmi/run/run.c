/* Takes a call's arguments, runs its method and gives its results, without the loop's lock. */
#include "prmi/run/run.h"

#include "prmi/callee/dispatch/finish.h"
#include "prmi/cohort/activity.h"
#include "prmi/cohort/trace.h"
#include "prmi/run/results.h"
#include "prmi/tree/exchange.h"
#include "sidl/runtime/object/activation.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"

/* Arguments of this size may find memory on one rank and not on another. */
enum { LARGE_VALUES = 16 << 10 };

/* Takes the exception, if there is one, into the call's result. */
static void note_thrown(struct prmi_running *run, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    if (*ex)
        prmi_fault_add(&call->result.faults, call->lane->session->order->tree.rank, *ex);
    sidl_release(*ex);
    *ex = NULL;
}

/* True if the call's result has no fault on any rank. Each rank's own faults go up with its result, so the
 * vote needs only a byte of them. */
static bool all_succeed(struct prmi_running *run, enum prmi_topic topic)
{
    const struct prmi_pending *call = run->call;
    const struct prmi_lane *lane = call->lane;
    const struct prmi_vote_id id = prmi_vote_id_of(topic, lane->session->uuid, lane->number, call->sequence);
    return prmi_vote_is_unanimous(&id, !prmi_faulty(&call->result.faults));
}

static void take_arrays(struct prmi_pending *call, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = frame->method;
    if (!prmi_receiver_finish(&call->receiver, &call->result.faults))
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

/* Without memory for a few bytes, this rank can neither run the method nor keep the others from it. */
static void break_order(const struct prmi_running *run)
{
    sidl_loop_lock();
    prmi_tree_break_for_memory(&run->call->lane->session->order->tree);
    sidl_loop_unlock();
}

/* The rest of take_arguments, for a call that has more than a few plain values, or has failed. */
__attribute__((noinline)) static bool complete_arguments(struct prmi_running *run, struct sidl_frame *frame,
                                                         sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    const bool votes = may_split(run);
    if (!*ex && traits->gives)
        take_arrays(call, frame, ex);
    if (!*ex && !prmi_faulty(&call->result.faults) &&
        (traits->takes_rarrays || traits->takes_parallel_rarrays))
        sidl_frame_check(frame, ex);
    if (*ex && !votes && run->references.cohort->size > 1 && !(run->method->flags & SIDL_METHOD_RELAXED) &&
        sidl_type_is(sidl_object_type(*ex), "sidl.MemAllocException"))
        break_order(run);
    if (*ex)
        note_thrown(run, ex);
    const bool runs = votes ? all_succeed(run, PRMI_ON_ARGUMENTS) : !prmi_faulty(&call->result.faults);
    if (votes && runs && call->plan)
        call->plan->is_proven = true;
    if (runs && run->references.made.size > 0)
        prmi_references_connect(&run->references, ex);
    if (run->references.made.data)
        sidl_release_all(&run->references.made);
    return runs;
}

/* Opens the frame and fills it. False if the method must not run; this rank's reason, if it has one, is then
 * in the call's result. */
static inline bool take_arguments(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    if (!*ex && sidl_frame_open(frame, run->method, ex) && traits->takes_values) {
        const struct sidl_rules rules = prmi_reference_rules(&run->references);
        sidl_decoder_aim(run->scratch->decoder, call->values.data, call->values.size, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(frame, run->scratch->decoder, &rules, ex);
    }
    const bool is_complete = !*ex && !call->plan && !traits->takes_references && !traits->takes_copies &&
                             !traits->takes_rarrays && call->values.size <= LARGE_VALUES &&
                             !run->references.made.data;
    const bool runs = is_complete || complete_arguments(run, frame, ex);
    call->values.size = 0;
    return runs;
}

__attribute__((noinline)) static void execute(struct prmi_running *run, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    struct sidl_frame frame;
    frame.method = NULL;
    run->scratch = prmi_scratch_take(ex);
    bool has_results = take_arguments(run, &frame, ex);
    if (has_results) {
        sidl_frame_run(&frame, run->object, ex);
        has_results = !*ex;
        run->references.is_request = false;
        run->references.count = 0;
        /* The ranks' objects become parallel ones together or not at all. */
        if (traits->returns_references && run->references.cohort->size > 1 &&
            !prmi_may_run_early(call->entry, call->lane->session->order)) {
            note_thrown(run, ex);
            has_results = all_succeed(run, PRMI_ON_SUCCESS);
        }
    }
    if (has_results && (traits->returns_values || traits->reduces || traits->returns))
        prmi_give_results(run, &frame, ex);
    sidl_frame_close(&frame);
}

/* Whether the call needs no marshaller: its numbers are as they should be, and no other rank has results to
 * compare or to combine with its own. */
static bool is_plain(const struct prmi_pending *call)
{
    const struct prmi_entry *entry = call->entry;
    return entry->is_plain && call->values.size == entry->request.size &&
           (entry->reply.count == 0 || call->lane->session->order->tree.size == 1);
}

static void execute_plainly(struct prmi_running *run, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = run->method;
    const struct prmi_entry *entry = run->call->entry;
    struct sidl_buffer *values = &run->call->values;
    struct sidl_dcomplex numbers[PRMI_MOST_NUMBERS];
    void *args[PRMI_MOST_NUMBERS];
    for (size_t i = 0; i <= method->count; i++)
        args[i] = memset(&numbers[i], 0, sizeof *numbers);
    prmi_numbers_get(&entry->request, values->data, args);
    values->size = 0;
    if (sidl_has_thunk(method))
        method->thunk(run->object, args, ex);
    else
        sidl_call_any(run->object, method, args, ex);
    if (*ex || entry->reply.size == 0)
        return;
    unsigned char *results = sidl_buffer_extend(values, entry->reply.size);
    if (results)
        prmi_numbers_put(&entry->reply, args, results);
    else
        sidl_raise_memory(ex, "a message");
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

static void run_unlocked(struct prmi_running *run, bool plainly)
{
    struct prmi_pending *call = run->call;
    const struct prmi_session *session = call->lane->session;
    sidl_BaseInterface ex = NULL;
    struct prmi_running *outer = prmi_running;
    const struct prmi_activity before =
        prmi_activity_swap((struct prmi_activity){PRMI_RUNNING, session->type->name, run->method->name});
    const bool is_shared = session->order->tree.size > 1;
    struct prmi_exchanges exchanges;
    if (is_shared)
        prmi_exchanges_start(
            &exchanges, prmi_vote_id_of(PRMI_IN_METHOD, session->uuid, call->lane->number, call->sequence));
    struct prmi_scope *outer_scope = is_shared ? prmi_cohort_enter(&exchanges.scope) : NULL;
    prmi_running = run;
    call->cause.is_of_cohort = is_shared && !(run->method->flags & SIDL_METHOD_RELAXED);
    sidl_cause_enter(&call->cause);
    if (plainly)
        execute_plainly(run, &ex);
    else
        execute(run, &ex);
    if (ex)
        note_thrown(run, &ex);
    sidl_cause_leave(&call->cause);
    prmi_running = outer;
    if (is_shared)
        prmi_cohort_enter(outer_scope);
    prmi_activity_swap(before);
    if (run->shares)
        prmi_shares_free(run->shares);
}

static void start_references(struct prmi_references *references, const struct prmi_pending *call)
{
    const struct prmi_session *session = call->lane->session;
    references->cohort = session->order->tree.size > 1 ? prmi_cohort_started() : &prmi_alone;
    references->uuid = session->uuid;
    references->sequence = call->sequence;
    references->lane = call->lane->number;
    references->is_request = true;
    references->caller_lane = NULL;
    references->attempt = references->count = 0;
    references->held = references->made = (struct sidl_buffer){0};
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
    run.references.is_foreign = session->is_foreign;
    const bool plainly = is_plain(call);
    if (!plainly)
        start_references(&run.references, call);
    const double start = prmi_tracing ? sidl_now() : 0;
    if (call->plan)
        prmi_receiver_drop_strays(&call->receiver);
    sidl_channel_settle();
    sidl_loop_unlock();
    run_unlocked(&run, plainly);
    sidl_loop_lock();
    if (prmi_tracing)
        trace(call, start);
    if (plainly)
        prmi_pending_finish(call, NULL);
    else
        prmi_finish_running(&run);
}
