/* Takes a call's arrays and objects, with a vote where that may fail on some ranks only. */
#include "prmi/run/arguments.h"

#include "sidl/runtime/object/object.h"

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

/* Whether some ranks may fail to take the arguments while others do not. All ranks find the same. */
static bool may_split(const struct prmi_running *run)
{
    const struct prmi_pending *call = run->call;
    const struct prmi_traits *traits = &call->entry->traits;
    if (run->references.cohort->size == 1 || prmi_may_run_early(call->entry, call->lane->session->order))
        return false;
    return traits->takes_references || traits->takes_copies || call->values.size > PRMI_LARGE_VALUES ||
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

bool prmi_complete_arguments(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex)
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
        prmi_running_note(run, ex);
    const bool runs = votes ? prmi_running_agree(run, PRMI_ON_ARGUMENTS) : !prmi_faulty(&call->result.faults);
    if (votes && runs && call->plan)
        call->plan->is_proven = true;
    if (runs && run->references.made.size > 0)
        prmi_references_connect(&run->references, ex);
    if (run->references.made.data)
        sidl_release_all(&run->references.made);
    return runs;
}
