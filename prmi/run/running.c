/* prmi_get_part and prmi_new_array: a running method's share of its parallel arguments. */
#include "prmi/run/running.h"

#include <prmi.h>

#include "prmi/plan/array_part.h"
#include "prmi/plan/shape.h"
#include "prmi/target/ranks.h"
#include "sidl/runtime/object/activation.h"
#include "sidl_dynamic.h"

_Thread_local struct prmi_running *prmi_running __attribute__((tls_model("initial-exec")));

/* One parallel argument of the method that this thread runs. */
struct argument {
    void *object;
    const struct sidl_method *method;
    size_t index;
    const struct prmi_plan *plan; /* NULL in a local call */
    struct prmi_shares **shares;
};

void prmi_shares_free(void *list)
{
    struct prmi_shares *shares = list;
    for (size_t i = 0; shares && i < shares->count; i++)
        redist_part_free(shares->each[i].part);
    free(shares);
}

static bool has_argument(const struct sidl_method *method, const char *name, size_t *index)
{
    for (*index = 0; name && *index <= method->count; ++*index)
        if (prmi_parts_name_fits(name, method, *index))
            return true;
    return false;
}

/* A method that hands its work to another of its object's is still answering the call that came. */
static bool find_argument(const char *function, const char *name, struct argument *found,
                          sidl_BaseInterface *ex)
{
    struct prmi_running *remote = prmi_running;
    struct sidl_activation *local = sidl_activation_current();
    *ex = NULL;
    if (remote && local == remote->outer)
        local = NULL;
    size_t index = 0;
    const bool is_local = local && has_argument(local->method, name, &index);
    if (remote && (!is_local || local->self == remote->object) &&
        has_argument(remote->method, name, &found->index)) {
        const struct sidl_param *param = &remote->method->params[found->index];
        *found =
            (struct argument){remote->object, remote->method, found->index, remote->plan, &remote->shares};
        if (!is_local || (param->element == local->method->params[index].element &&
                          param->dimen == local->method->params[index].dimen &&
                          param->mode == local->method->params[index].mode))
            return true;
    }
    if (is_local) {
        local->release_notes = prmi_shares_free;
        *found =
            (struct argument){local->self, local->method, index, NULL, (struct prmi_shares **)&local->notes};
    } else if (local || remote) {
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION, "%s: %s.%s has no parallel argument '%s'.", function,
                   sidl_object_type(local ? local->self : remote->object)->name,
                   (local ? local->method : remote->method)->name, name ? name : "");
    } else {
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "%s works only inside a collective method with parallel arguments.", function);
    }
    return is_local;
}

sidl_prmi_ParallelArrayPart prmi_get_part(const char *arg, sidl_BaseInterface *ex)
{
    struct argument argument;
    if (!find_argument("prmi_get_part", arg, &argument, ex))
        return NULL;
    const size_t index = prmi_primal(argument.method, argument.index);
    const struct redist_part *part = argument.plan ? argument.plan->there->slots[index].part : NULL;
    if (!part && *argument.shares)
        part = (*argument.shares)->each[index].part;
    if (part)
        return prmi_part_wrap(part, ex);
    if (argument.method->params[index].mode & SIDL_MODE_IN)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "prmi_get_part: in a local call '%s' is the caller's own array, and has no part.", arg);
    else
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "prmi_get_part: '%s' is a result, and has a part only once prmi_new_array has made it.",
                   arg);
    return NULL;
}

void prmi_put_newer_layouts(struct sidl_buffer *to, void *object, const struct sidl_method *method,
                            const struct prmi_plan *plan)
{
    static const struct prmi_parts none;
    const struct prmi_target *target = prmi_target_find(object);
    const struct prmi_parts *parts = target ? &target->parts : &none;
    if (!plan || plan->parts != prmi_parts_hash(parts, method))
        prmi_layouts_put(
            to, &(struct prmi_callee_layout){method, parts, prmi_type_grid(sidl_object_type(object))},
            (struct sidl_reader){0});
}

/* In a local call it is the share that a remote call would give this rank of the cohort. */
static bool find_share(const struct argument *argument, const int64_t lower[], const int64_t upper[],
                       struct prmi_share *share, struct sidl_buffer *faults)
{
    const struct prmi_cohort *cohort = prmi_cohort_started() ? prmi_cohort_started() : &prmi_alone;
    const struct prmi_plan *plan = argument->plan;
    struct sidl_buffer bytes = {0};
    sidl_loop_lock();
    prmi_put_newer_layouts(&bytes, argument->object, argument->method, plan);
    sidl_loop_unlock();
    struct prmi_layouts *newer = prmi_faulty(&bytes)
                                     ? prmi_layouts_get(prmi_bytes_of(&bytes), argument->method, 0,
                                                        plan ? plan->party.callees : cohort->size, faults)
                                     : NULL;
    struct redist_error error = {0};
    if (!prmi_faulty(faults) &&
        !prmi_layouts_share(newer ? newer : plan->layouts, prmi_primal(argument->method, argument->index),
                            plan ? plan->party.rank : cohort->rank, lower, upper, &share->shape, &share->part,
                            &error))
        prmi_fault_layout(faults, argument->method->params[argument->index].name, &error);
    prmi_layouts_free(newer);
    sidl_buffer_free(&bytes);
    return !prmi_faulty(faults);
}

static struct sidl__array *create_share(const struct argument *argument, const int64_t lower[],
                                        const int64_t upper[], struct sidl_buffer *faults)
{
    const size_t count = argument->method->count + 1U;
    struct prmi_share share = {0};
    if (!*argument->shares &&
        (*argument->shares = calloc(1, sizeof(struct prmi_shares) + count * sizeof share)))
        (*argument->shares)->count = count;
    faults->failed = !*argument->shares;
    if (faults->failed || !find_share(argument, lower, upper, &share, faults))
        return NULL;
    struct prmi_share *kept = &(*argument->shares)->each[prmi_primal(argument->method, argument->index)];
    redist_part_free(kept->part);
    *kept = share;
    sidl_loop_lock();
    struct sidl__array *array =
        prmi_array_create(&argument->method->params[argument->index], &share.shape, false, faults);
    sidl_loop_unlock();
    if (array)
        prmi_array_clear(array);
    return array;
}

struct sidl__array *prmi_new_array(const char *arg, const int64_t lower[], const int64_t upper[],
                                   sidl_BaseInterface *ex)
{
    struct argument argument;
    if (!find_argument("prmi_new_array", arg, &argument, ex))
        return NULL;
    struct sidl_buffer faults = {0};
    struct sidl__array *array = NULL;
    if (!(argument.method->params[argument.index].mode & SIDL_MODE_OUT) || !lower || !upper)
        prmi_fault_say(
            &faults, PRMI_FAULT_LAYOUT,
            "argument '%s': prmi_new_array needs an out argument or the result, and its global bounds.", arg);
    else
        array = create_share(&argument, lower, upper, &faults);
    if (!array)
        prmi_fault_raise(faults.data, faults.size, sidl_object_type(argument.object)->name,
                         argument.method->name, ex);
    sidl_buffer_free(&faults);
    return array;
}
