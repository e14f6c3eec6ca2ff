/* Turns what a method has given into its call's result, and keeps what that refers to until it has left. */
#include "prmi/run/results.h"

#include <math.h>

#include "prmi/callee/departure.h"
#include "prmi/callee/dispatch/finish.h"
#include "prmi/callee/lifetime.h"
#include "prmi/plan/shape.h"
#include "prmi/target/release.h"
#include "prmi/wire/reduction.h"
#include "sidl/runtime/array/array.h"
#include "sidl/runtime/object/text.h"

/* A result that is also the method's own state is read in place while its client keeps up, and else copied.
 */
enum { ALWAYS_COPIED_BYTES = 256 << 10, PROGRESS_BYTES = 4 << 20 };
static const double PATIENCE_SECONDS = 0.1, SLOW_CLIENTS_SECONDS = 2e-3;

/* Takes the reference. NULL if memory ran out. */
static struct sidl__array *copy_of(struct sidl__array *array)
{
    struct sidl__array *copy = sidl_array_clone(
        array, sidl__array_isRowOrder(array) ? sidl_row_major_order : sidl_column_major_order);
    sidl__array_deleteRef(array);
    return copy;
}

static struct sidl__array *make_own(struct prmi_running *run, struct sidl__array *array,
                                    sidl_BaseInterface *ex)
{
    if (!array || sidl_array_is_exclusive(array))
        return array;
    double size = (double)sidl_array_element_size(array->d_type);
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        size *= sidlLength(array, dim);
    run->must_hold |= size > ALWAYS_COPIED_BYTES;
    if (size > ALWAYS_COPIED_BYTES)
        return array;
    struct sidl__array *copy = copy_of(array);
    if (!copy)
        sidl_raise_memory(ex, "a copy of a result");
    return copy;
}

static void add_global_bounds(const struct prmi_running *run, size_t index, struct redist_shape *shape)
{
    const struct prmi_plan *plan = run->call->plan;
    const struct redist_shape *known =
        run->shares && run->shares->each[index].is_made   ? &run->shares->each[index].shape
        : plan->method->params[index].mode & SIDL_MODE_IN ? redist_plan_shape(plan->there->slots[index].plan)
                                                          : NULL;
    if (!known || shape->dims == 0)
        return;
    shape->has_global = true;
    memcpy(shape->global_lower, known->global_lower, sizeof shape->global_lower);
    memcpy(shape->global_upper, known->global_upper, sizeof shape->global_upper);
}

/* Moves the parallel results from the frame to the call. */
static void give_arrays(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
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
        prmi_fault_blame(&call->result.faults, "callee", call->lane->session->order->tree.rank);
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
        prmi_shape_put(&run->scratch->shapes, &shapes[i]);
    }
    call->result.faults.failed |= run->scratch->shapes.failed;
}

static char *leave_out(SIDL_UNUSED void *context, SIDL_UNUSED void *object, SIDL_UNUSED enum sidl_count count,
                       SIDL_UNUSED sidl_BaseInterface *ex)
{
    return NULL;
}

/* Hashes the values that all ranks must agree on. */
static void mark_results(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_result *result = &run->call->result;
    struct sidl_buffer *bytes = &run->scratch->message;
    const struct sidl_rules rules = {leave_out, .is_collective = true};
    result->is_marked = true;
    prmi_summary_start(&result->marks);
    result->marks.first = (struct prmi_digest){.rank = run->references.cohort->rank};
    for (size_t i = 0; i <= frame->method->count && !*ex; i++) {
        if (!prmi_is_compared(&frame->method->params[i]))
            continue;
        bytes->size = 0;
        sidl_encoder_aim(run->scratch->encoder, bytes, SIDL_DIALECT_CANONICAL);
        sidl_pack_without_copies(frame, i, run->scratch->encoder, &rules, ex);
        prmi_marks_add(&result->marks.first.marks, i, bytes->data, bytes->size);
    }
}

static void give_reductions(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct sidl_buffer *own = &run->scratch->reply;
    struct sidl_buffer *shares = &run->call->result.reductions;
    prmi_reductions_put(frame->method, frame->args, own, ex);
    sidl_put_u32(shares, (uint32_t)run->call->lane->session->order->tree.rank);
    sidl_put_block(shares, own->data, own->size);
    if (shares->failed)
        sidl_raise_memory(ex, "a reduction");
}

void prmi_give_results(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    struct prmi_pending *call = run->call;
    const struct prmi_traits traits = call->entry->traits;
    if (traits.reduces)
        give_reductions(run, frame, ex);
    if (!*ex && traits.compares && run->references.cohort->size > 1)
        mark_results(run, frame, ex);
    /* Every rank takes part in making its objects parallel ones. */
    if (!*ex && traits.returns_values &&
        (call->lane->session->order->tree.rank == 0 || traits.returns_references ||
         (frame->method->flags & SIDL_METHOD_RELAXED))) {
        const struct sidl_rules rules = prmi_reference_rules(&run->references);
        sidl_encoder_aim(run->scratch->encoder, &call->values, SIDL_DIALECT_NATIVE);
        sidl_pack_reply(frame, run->scratch->encoder, &rules, ex);
    }
    if (!*ex && traits.returns)
        give_arrays(run, frame, ex);
}

static void pin_results(struct prmi_running *run)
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

static bool is_answered(void *context)
{
    const struct prmi_hold *hold = context;
    return hold->is_answered || hold->is_excused;
}

static bool has_left(void *hold)
{
    return ((const struct prmi_hold *)hold)->sender->messages_left == 0;
}

/* The method's state may change before the call has its outcome. */
static void copy_results(struct prmi_pending *call)
{
    call->hold = NULL;
    for (size_t i = 0; i <= call->entry->method->count; i++) {
        if (!call->arrays[i] || sidl_array_is_exclusive(call->arrays[i]))
            continue;
        call->arrays[i] = copy_of(call->arrays[i]);
        call->views[i] = prmi_view_of(call->arrays[i]);
        if (!call->arrays[i]) {
            call->has_lost_results = true;
            prmi_session_abort(call->lane->session, "the callee has no memory for a copy of its results.");
        }
    }
}

static void hold_results(struct prmi_session *session, struct prmi_pending *call, struct prmi_hold *hold)
{
    sidl_loop_wait(is_answered, hold, INFINITY);
    if (!hold->is_answered)
        copy_results(call);
    if (!hold->sender)
        return;
    const double patience = session->is_slow ? SLOW_CLIENTS_SECONDS : PATIENCE_SECONDS;
    for (size_t before = prmi_sender_left(hold->sender); !sidl_loop_wait(has_left, hold, patience);) {
        const size_t left = prmi_sender_left(hold->sender);
        if ((double)left + PROGRESS_BYTES * patience / PATIENCE_SECONDS > (double)before)
            break;
        before = left;
    }
    session->is_slow = !has_left(hold);
    if (session->is_slow && !prmi_sender_detach(hold->sender))
        prmi_session_abort(session, "the callee has no memory for a reply that its caller does not take.");
    prmi_sender_release(hold->sender);
}

void prmi_finish_running(struct prmi_running *run)
{
    struct prmi_pending *call = run->call;
    struct prmi_session *session = call->lane->session;
    if (run->references.held.size > 0)
        pin_results(run);
    const bool has_failed = prmi_faulty(&call->result.faults);
    const bool holds = run->must_hold && !has_failed;
    struct prmi_hold hold = {.is_excused = !call->is_owed};
    call->hold = holds ? &hold : NULL;
    session->references++;
    prmi_pending_finish(call, has_failed ? NULL : &run->scratch->shapes);
    prmi_scratch_give(run->scratch);
    if (holds)
        hold_results(session, call, &hold);
    prmi_session_release(session);
}
