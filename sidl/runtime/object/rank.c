/* One rank of a parallel object, as a call of this process alone sees it.
 *
 * Such a call gets a stand-in, which shares the rank's data and attachments and passes calls on to it, but
 * for those that the other ranks would have to join. */
#include "sidl/runtime/io/cause.h"
#include "sidl/runtime/object/state.h"

static const char rank_mark;

bool sidl_mark_as_rank(void *object)
{
    return sidl_is_rank(object) || sidl_attach(object, &rank_mark, object, NULL);
}

bool sidl_is_rank(const void *object)
{
    return sidl_attached(object, &rank_mark) != NULL;
}

void *sidl_local_behind(void *object)
{
    const struct sidl_instance *instance = object;
    return instance && instance->rank ? instance->rank : object;
}

void *sidl_guard_rank(void *object, sidl_BaseInterface *ex)
{
    struct sidl_instance *rank = object;
    if (!rank || rank->rank || !sidl_is_rank(rank))
        return object;
    struct sidl_instance *stand_in = sidl_instance_create(rank->type, 0);
    if (!stand_in) {
        sidl_raise_memory(ex, "a reference");
        sidl_release(rank);
        return NULL;
    }
    stand_in->head.data = rank->head.data;
    stand_in->rank = rank;
    return stand_in;
}

void sidl_call_rank(struct sidl_instance *rank, const struct sidl_method *method, void *const args[],
                    sidl_BaseInterface *ex)
{
    const struct sidl_cause *cause = sidl_cause_current();
    if (!(method->flags & SIDL_METHOD_COLLECTIVE) || (cause && cause->is_of_cohort))
        sidl_call_any(rank, method, args, ex);
    else
        sidl_raise(
            ex, "sidl.PreViolation",
            "%s.%s is collective, and would run on this rank alone: the reference to this parallel object "
            "came back to its own cohort in an independent call, or from _connect. Make the method that "
            "receives or returns the reference collective.",
            rank->type->name, method->name);
}
