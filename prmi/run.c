/* Turns a pending call into arguments, runs its method, and turns what that gives into a result. */
#include "prmi/run.h"

#include <math.h>
#include <prmi.h>

#include "prmi/array_part.h"
#include "prmi/doing.h"
#include "prmi/reduction.h"
#include "prmi/reference.h"
#include "prmi/shape.h"
#include "prmi/trace.h"
#include "prmi/workbench.h"
#include "sidl/runtime/array.h"
#include "sidl/runtime/object.h"
#include "sidl/runtime/raise.h"
#include "sidl/runtime/text.h"

/* A result that is also the method's own state is read in place while its client keeps up, and else copied.
 */
enum { ALWAYS_COPIED_BYTES = 256 << 10, PROGRESS_BYTES = 4 << 20 };
static const double PATIENCE_SECONDS = 0.1, SLOW_CLIENTS_SECONDS = 2e-3;

/* What prmi_new_array has made for one parameter. */
struct share {
    struct redist_shape shape;
    struct redist_part *part;
};

struct run {
    struct prmi_pending *call;
    struct prmi_workbench *workbench;
    struct prmi_references references;
    struct share *shares; /* NULL, or one for each parameter */
    bool must_hold;
};

static _Thread_local struct run *current __attribute__((tls_model("initial-exec")));

bool prmi_run_is_foreign(void)
{
    return current && current->references.is_foreign;
}

static void take_arrays(struct prmi_pending *call, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = frame->method;
    if (!prmi_intake_finish(&call->intake, method, &call->result.faults))
        return;
    for (size_t i = 0; i < method->count && !*ex; i++) {
        struct sidl__array *array = call->intake.arrays[i];
        call->intake.arrays[i] = NULL;
        if (array && method->params[i].kind == SIDL_KIND_RARRAY)
            sidl_frame_set_rarray(frame, i, array, ex);
        else if (array)
            *(struct sidl__array **)frame->args[i] = array;
    }
}

static struct sidl__array *make_own(struct run *run, struct sidl__array *array, sidl_BaseInterface *ex)
{
    if (!array || sidl_array_is_exclusive(array))
        return array;
    double size = (double)sidl_array_element_size(array->d_type);
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        size *= sidlLength(array, dim);
    run->must_hold |= size > ALWAYS_COPIED_BYTES;
    if (size > ALWAYS_COPIED_BYTES)
        return array;
    struct sidl__array *copy =
        sidl_array_create(array->d_type, array->d_dimen, array->d_lower, array->d_upper,
                          sidl__array_isRowOrder(array) ? sidl_row_major_order : sidl_column_major_order);
    if (copy)
        sidl_array_copy(array, copy);
    else
        sidl_raise_memory(ex, "a copy of a result");
    sidl__array_deleteRef(array);
    return copy;
}

static void add_global_bounds(const struct run *run, size_t index, struct redist_shape *shape)
{
    const struct prmi_plan *plan = run->call->plan;
    const struct redist_shape *known = run->shares && run->shares[index].part ? &run->shares[index].shape
                                       : plan->method->params[index].mode & SIDL_MODE_IN
                                           ? &plan->there->slots[index].shape
                                           : NULL;
    if (!known || shape->dims == 0)
        return;
    shape->has_global = true;
    memcpy(shape->global_lower, known->global_lower, sizeof shape->global_lower);
    memcpy(shape->global_upper, known->global_upper, sizeof shape->global_upper);
}

/* Moves the parallel results from the frame to the call. */
static void give_arrays(struct run *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct sidl_method *method = frame->method;
    const size_t count = method->count + 1U;
    struct redist_shape shapes[count];
    call->views = sidl_allocate(count * (sizeof *call->views + sizeof *call->arrays), "the results", ex);
    if (!call->views)
        return;
    call->arrays = (struct sidl__array **)(void *)(call->views + count);
    if (!prmi_measure(method, frame->args, SIDL_MODE_OUT, shapes, call->views, &call->result.faults)) {
        prmi_fault_blame(&call->result.faults, "callee", call->lane->session->order->rank);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!prmi_moves(&method->params[i], SIDL_MODE_OUT))
            continue;
        struct sidl__array **place =
            method->params[i].kind == SIDL_KIND_RARRAY ? &frame->rarrays[i] : frame->args[i];
        call->arrays[i] = make_own(run, *place, ex);
        call->views[i] = prmi_view_of(call->arrays[i]);
        *place = NULL;
        if (!prmi_is_laid_out(&method->params[i], SIDL_MODE_OUT))
            continue;
        add_global_bounds(run, i, &shapes[i]);
        prmi_shape_put(&run->workbench->shapes, &shapes[i]);
    }
    call->result.faults.failed |= run->workbench->shapes.failed;
}

static void give_results(struct run *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits traits = call->entry->traits;
    if (traits.reduces)
        prmi_reductions_put(frame->method, frame->args, &call->result.reductions, ex);
    /* Every rank takes part in making its objects parallel ones. */
    if (!*ex && traits.returns_values &&
        (call->lane->session->order->rank == 0 || traits.returns_references ||
         (frame->method->flags & SIDL_METHOD_RELAXED))) {
        const struct sidl_rules rules = prmi_reference_rules(&run->references);
        sidl_encoder_aim(run->workbench->encoder, &call->values, SIDL_DIALECT_NATIVE);
        sidl_pack_reply(frame, run->workbench->encoder, &rules, ex);
    }
    if (!*ex && traits.returns)
        give_arrays(run, frame, ex);
}

/* The ranks' objects become parallel ones together or not at all, so they first learn whether any has failed.
 */
static bool have_all_succeeded(const struct run *run, bool has_succeeded)
{
    const struct prmi_entry *entry = run->call->entry;
    if (!entry->traits.returns_references || run->references.cohort->size == 1 ||
        (entry->method->flags & SIDL_METHOD_RELAXED))
        return has_succeeded;
    sidl_BaseInterface failure = has_succeeded ? NULL : sidl_spare_exception();
    const bool agree = prmi_cohort_agree(run->references.cohort, &failure);
    sidl_release(failure);
    return agree;
}

static void execute(struct run *run, void *object, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_entry *entry = call->entry;
    struct sidl_frame frame;
    frame.method = NULL;
    if (!*ex && sidl_frame_open(&frame, entry->method, ex) && entry->traits.takes_values) {
        const struct sidl_rules rules = prmi_reference_rules(&run->references);
        sidl_decoder_aim(run->workbench->decoder, call->values.data, call->values.size, SIDL_DIALECT_NATIVE);
        sidl_unpack_request(&frame, run->workbench->decoder, &rules, ex);
    }
    call->values.size = 0;
    if (!*ex && entry->traits.gives)
        take_arrays(call, &frame, ex);
    if (!*ex && !prmi_faulty(&call->result.faults))
        sidl_frame_run(&frame, object, ex);
    if (have_all_succeeded(run, !*ex && !prmi_faulty(&call->result.faults)))
        give_results(run, &frame, ex);
    sidl_frame_close(&frame);
}

/* Needs the lock. */
static void pin_results(struct run *run)
{
    struct prmi_session *session = run->call->lane->session;
    void **objects = (void **)(void *)run->references.held.data;
    for (size_t i = 0; i < run->references.held.size / sizeof *objects; i++) {
        struct prmi_pin *pin =
            session->object && !prmi_faulty(&run->call->result.faults) ? malloc(sizeof *pin) : NULL;
        if (pin) {
            *pin = (struct prmi_pin){objects[i], run->call->sequence, run->call->lane->number, session->pins};
            session->pins = pin;
        } else {
            prmi_release_later(objects[i]);
        }
    }
    sidl_buffer_free(&run->references.held);
}

static bool is_answered(void *hold)
{
    return ((const struct prmi_hold *)hold)->is_answered;
}

static bool has_left(void *hold)
{
    return ((const struct prmi_hold *)hold)->shipment->loads_left == 0;
}

static void hold_results(struct prmi_session *session, struct prmi_hold *hold)
{
    sidl_loop_wait(is_answered, hold, INFINITY);
    if (!hold->shipment)
        return;
    const double patience = session->is_slow ? SLOW_CLIENTS_SECONDS : PATIENCE_SECONDS;
    for (size_t before = prmi_shipment_left(hold->shipment); !sidl_loop_wait(has_left, hold, patience);) {
        const size_t left = prmi_shipment_left(hold->shipment);
        if ((double)left + PROGRESS_BYTES * patience / PATIENCE_SECONDS > (double)before)
            break;
        before = left;
    }
    session->is_slow = !has_left(hold);
    if (session->is_slow && !prmi_shipment_detach(hold->shipment))
        prmi_session_abort(session, "the callee has no memory for a reply that its caller does not take.");
    prmi_shipment_release(hold->shipment);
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

static void run_unlocked(struct run *run, void *object)
{
    struct prmi_pending *call = run->call;
    const struct prmi_session *session = call->lane->session;
    sidl_BaseInterface ex = NULL;
    struct run *outer = current;
    const struct prmi_doing before =
        prmi_doing_swap((struct prmi_doing){PRMI_RUNNING, session->type->name, call->entry->method->name});
    current = run;
    call->cause.is_of_cohort =
        session->order->size > 1 && !(call->entry->method->flags & SIDL_METHOD_RELAXED);
    sidl_cause_enter(&call->cause);
    run->workbench = prmi_workbench_take(&ex);
    execute(run, object, &ex);
    if (ex)
        prmi_fault_add(&call->result.faults, session->order->rank, ex);
    sidl_release(ex);
    sidl_cause_leave(&call->cause);
    current = outer;
    prmi_doing_swap(before);
    if (!run->shares)
        return;
    for (size_t i = 0; i <= call->entry->method->count; i++)
        if (run->shares[i].part)
            redist_part_free(run->shares[i].part);
    free(run->shares);
}

void prmi_run(struct prmi_pending *call)
{
    struct prmi_session *session = call->lane->session;
    struct run run = {.call = call,
                      .references = {session->order->size > 1 ? prmi_cohort_started() : &prmi_alone,
                                     session->uuid, call->sequence, call->lane->number,
                                     .is_foreign = session->is_foreign}};
    void *object = session->object;
    const double start = prmi_tracing ? sidl_now() : 0;
    sidl_channel_settle();
    sidl_loop_unlock();
    run_unlocked(&run, object);
    sidl_loop_lock();
    if (prmi_tracing)
        trace(call, start);
    if (run.references.held.size > 0)
        pin_results(&run);
    const bool has_failed = prmi_faulty(&call->result.faults);
    struct prmi_hold hold = {0};
    call->hold = run.must_hold && !has_failed ? &hold : NULL;
    session->references++;
    prmi_pending_finish(call, has_failed ? NULL : &run.workbench->shapes);
    prmi_workbench_give(run.workbench);
    if (run.must_hold && !has_failed)
        hold_results(session, &hold);
    prmi_session_release(session);
}

/* The index of a parallel argument of the running method, or of the value whose tangent it is. */
static bool find_argument(const char *function, const char *name, size_t *index, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!current) {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s works only inside a collective method that a proxy has called.", function);
        return false;
    }
    const struct sidl_method *method = current->call->entry->method;
    for (*index = 0; name && *index <= method->count; ++*index)
        if (prmi_parts_name_fits(name, method, *index))
            return true;
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "%s: %s.%s has no parallel argument '%s'.", function,
               current->call->lane->session->type->name, method->name, name ? name : "");
    return false;
}

sidl_prmi_ParallelArrayPart prmi_get_part(const char *arg, sidl_BaseInterface *ex)
{
    size_t index;
    if (!find_argument("prmi_get_part", arg, &index, ex))
        return NULL;
    const struct prmi_plan *plan = current->call->plan;
    index = prmi_primal(plan->method, index);
    const struct redist_part *part = plan->there->slots[index].part;
    if (!part && current->shares)
        part = current->shares[index].part;
    if (part)
        return prmi_part_wrap(part, ex);
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
               "prmi_get_part: '%s' is a result, and has a part only once prmi_new_array has made it.", arg);
    return NULL;
}

static struct sidl__array *create_share(size_t index, const int64_t lower[], const int64_t upper[],
                                        struct sidl_buffer *faults)
{
    const struct prmi_plan *plan = current->call->plan;
    const struct sidl_param *param = &plan->method->params[index];
    const size_t primal = prmi_primal(plan->method, index);
    struct redist_error error = {0};
    struct share share = {0};
    if (!current->shares)
        current->shares = calloc(plan->method->count + 1U, sizeof *current->shares);
    error.out_of_memory = !current->shares;
    if (!current->shares || !prmi_terms_share(plan->terms, primal, plan->party.rank, lower, upper,
                                              &share.shape, &share.part, &error)) {
        prmi_fault_layout(faults, param->name, &error);
        return NULL;
    }
    if (current->shares[primal].part)
        redist_part_free(current->shares[primal].part);
    current->shares[primal] = share;
    sidl_loop_lock();
    struct sidl__array *array = prmi_array_create(param, &share.shape, false, faults);
    sidl_loop_unlock();
    return array;
}

struct sidl__array *prmi_new_array(const char *arg, const int64_t lower[], const int64_t upper[],
                                   sidl_BaseInterface *ex)
{
    size_t index;
    if (!find_argument("prmi_new_array", arg, &index, ex))
        return NULL;
    const struct sidl_method *method = current->call->entry->method;
    struct sidl_buffer faults = {0};
    struct sidl__array *array = NULL;
    if (!(method->params[index].mode & SIDL_MODE_OUT) || !lower || !upper)
        prmi_fault_say(
            &faults, PRMI_FAULT_LAYOUT,
            "argument '%s': prmi_new_array needs an out argument or the result, and its global bounds.", arg);
    else
        array = create_share(index, lower, upper, &faults);
    if (!array)
        prmi_fault_raise(faults.data, faults.size, current->call->lane->session->type->name, method->name,
                         ex);
    sidl_buffer_free(&faults);
    return array;
}
