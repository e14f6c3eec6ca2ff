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
    const struct sidl_activation *local; /* NULL in a remote call */
};

void prmi_shares_free(void *list)
{
    struct prmi_shares *shares = list;
    sidl_loop_lock();
    for (size_t i = 0; shares && i < shares->count; i++)
        prmi_layout_release(shares->each[i].layout);
    sidl_loop_unlock();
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
        *found = (struct argument){remote->object, remote->method,  found->index,
                                   remote->plan,   &remote->shares, NULL};
        if (!is_local || (param->element == local->method->params[index].element &&
                          param->dimen == local->method->params[index].dimen &&
                          param->mode == local->method->params[index].mode))
            return true;
    }
    if (is_local) {
        local->release_notes = prmi_shares_free;
        *found = (struct argument){
            local->self, local->method, index, NULL, (struct prmi_shares **)&local->notes, local};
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

/* A result while its share is found. The arrays that it is like have come with the call, or are results too.
 */
struct result {
    const struct argument *argument;
    const struct prmi_layout *layout;
    struct redist_stand *stands; /* these two for each parameter */
    const struct redist_stand **models;
    struct redist_share share;
    struct redist_error error;
};

/* NULL unless the parameter has come with a remote call. */
static const struct prmi_slot *slot_of(const struct argument *argument, size_t index)
{
    return argument->plan && argument->plan->there->slots[index].plan ? &argument->plan->there->slots[index]
                                                                      : NULL;
}

static bool find_stand(struct result *result, size_t index)
{
    const struct sidl_method *method = result->argument->method;
    for (int32_t dim = 0, theirs; dim < method->params[index].dimen; dim++) {
        const int32_t model = prmi_model_of(method, index, dim, &theirs);
        const struct prmi_slot *slot = model >= 0 ? slot_of(result->argument, (size_t)model) : NULL;
        if (slot)
            result->models[model] = &slot->stand;
        else if (model >= 0 && !find_stand(result, (size_t)model))
            return false;
    }
    result->models[index] = &result->stands[index];
    return prmi_layout_stand(result->layout,
                             (struct prmi_stand_request){index, .plans_result = true, result->models},
                             &result->stands[index], &result->error);
}

/* In a local call an argument is the caller's own array, and a dimension that is like it has that array's
 * bounds. False for any other dimension. */
static bool find_local_bounds(const struct argument *argument, int32_t dim, struct redist_bounds *bounds)
{
    const struct sidl_method *method = argument->method;
    int32_t model = (int32_t)prmi_primal(method, argument->index);
    while (argument->local && (model = prmi_model_of(method, (size_t)model, dim, &dim)) >= 0) {
        if (!(method->params[model].mode & SIDL_MODE_IN))
            continue;
        struct redist_shape shape;
        struct redist_view view;
        struct sidl_buffer faults = {0};
        void *const *args = argument->local->args;
        const bool is_sound =
            prmi_measure_one(&method->params[model], args[model], args, &shape, &view, &faults);
        sidl_buffer_free(&faults);
        *bounds = (struct redist_bounds){shape.lower[dim], shape.lower[dim] + shape.length[dim] - 1};
        return is_sound;
    }
    return false;
}

/* A dimension that is like one whose bounds are known has those, whatever was given. */
static void take_known_bounds(const struct argument *argument, size_t index, int32_t dim,
                              struct redist_bounds *bounds, struct redist_records *records)
{
    for (int32_t model; (model = prmi_model_of(argument->method, index, dim, &dim)) >= 0;
         index = (size_t)model) {
        const struct prmi_slot *slot = slot_of(argument, (size_t)model);
        const struct prmi_share *made = &(*argument->shares)->each[model];
        if (!slot && !made->is_made)
            continue;
        const struct redist_shape *shape = slot ? redist_plan_shape(slot->plan) : &made->shape;
        *bounds = (struct redist_bounds){shape->global_lower[dim], shape->global_upper[dim]};
        if (slot && slot->stand.placements[dim].source == REDIST_BY_ROUTES)
            *records = prmi_slot_records(slot);
        return;
    }
}

static bool check_bounds(const struct redist_rule *rule, int32_t dim, struct redist_bounds bounds,
                         struct redist_error *error)
{
    if (!redist_are_bounds(bounds.lower, bounds.upper))
        return redist_refuse(
            error, "the global bounds %" PRId64 "..%" PRId64 " in dimension %d are reversed, or overflow.",
            bounds.lower, bounds.upper, dim);
    if (!rule->has_bounds || (rule->lower == bounds.lower && rule->upper == bounds.upper))
        return true;
    return redist_refuse(error,
                         "the array has the global bounds %" PRId64 "..%" PRId64
                         " in dimension %d, and its part has "
                         "%" PRId64 "..%" PRId64 ". Make them equal.",
                         bounds.lower, bounds.upper, dim, rule->lower, rule->upper);
}

/* It asks no other rank, and its time does not depend on their number. With `is_own`, a dimension that has
 * local bounds is the whole of those. */
static bool find_share(struct result *result, const int64_t lower[], const int64_t upper[], bool is_own)
{
    const struct argument *argument = result->argument;
    const size_t index = prmi_primal(argument->method, argument->index);
    struct redist_stand *stand = &result->stands[index];
    struct redist_bounds bounds[REDIST_MAX_DIMS];
    struct redist_records records = {0};
    if (!find_stand(result, index))
        return false;
    for (int32_t dim = 0; dim < stand->dims; dim++) {
        if (is_own && stand->placements[dim].is_like && find_local_bounds(argument, dim, &bounds[dim])) {
            redist_stand_take_all(stand, dim);
            continue;
        }
        bounds[dim] = (struct redist_bounds){lower[dim], upper[dim]};
        if (stand->placements[dim].is_like)
            take_known_bounds(argument, index, dim, &bounds[dim], &records);
        if (!check_bounds(&stand->part->rules[dim], dim, bounds[dim], &result->error))
            return false;
    }
    return redist_share_make(&result->share, stand, bounds, records, &result->error);
}

static bool has_local_bounds(const struct result *result)
{
    const struct redist_shape shape = redist_share_shape(&result->share);
    struct redist_bounds own;
    for (int32_t dim = 0; dim < shape.dims; dim++)
        if (find_local_bounds(result->argument, dim, &own) &&
            (shape.lower[dim] != own.lower || shape.length[dim] != redist_extent_of(own)))
            return false;
    return true;
}

/* A local caller may pass the share that a remote call would bring, or any other array. */
static bool find_fitting_share(struct result *result, const int64_t lower[], const int64_t upper[])
{
    const bool is_found = find_share(result, lower, upper, false);
    if (!result->argument->local || (is_found && has_local_bounds(result)))
        return is_found;
    redist_share_clear(&result->share);
    result->share = (struct redist_share){0};
    return find_share(result, lower, upper, true);
}

/* Gives the share's shape and, unless `part` is NULL, its part. False after a fault. */
static bool resolve(const struct argument *argument, const struct prmi_layout *layout, const int64_t lower[],
                    const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                    struct sidl_buffer *faults)
{
    const size_t count = argument->method->count + 1U;
    const struct redist_stand *models[count];
    struct result result = {argument, layout, malloc(count * sizeof *result.stands), models,
                            .error.out_of_memory = true};
    const bool is_found = layout && result.stands && find_fitting_share(&result, lower, upper);
    if (is_found)
        *shape = redist_share_shape(&result.share);
    else
        prmi_fault_layout(faults, argument->method->params[argument->index].name, &result.error);
    if (is_found && part)
        *part =
            redist_share_part(&result.share, &result.stands[prmi_primal(argument->method, argument->index)]);
    redist_share_clear(&result.share);
    free(result.stands);
    return is_found;
}

/* NULL if memory ran out: all else has been checked. */
static struct redist_part *restate(const struct argument *argument, const struct prmi_slot *slot,
                                   const struct prmi_share *made)
{
    struct redist_part *part = NULL;
    if (slot) {
        struct redist_share share;
        struct redist_error error;
        if (redist_share_make(&share, &slot->stand, slot->frames[REDIST_RECEIVER].bounds,
                              prmi_slot_records(slot), &error))
            part = redist_share_part(&share, &slot->stand);
        redist_share_clear(&share);
    } else {
        struct redist_shape shape;
        struct sidl_buffer faults = {0};
        resolve(argument, made->layout, made->shape.global_lower, made->shape.global_upper, &shape, &part,
                &faults);
        sidl_buffer_free(&faults);
    }
    return part;
}

sidl_prmi_ParallelArrayPart prmi_get_part(const char *arg, sidl_BaseInterface *ex)
{
    struct argument argument;
    if (!find_argument("prmi_get_part", arg, &argument, ex))
        return NULL;
    const size_t index = prmi_primal(argument.method, argument.index);
    const struct prmi_share *made = *argument.shares ? &(*argument.shares)->each[index] : NULL;
    if (slot_of(&argument, index) || (made && made->is_made))
        return prmi_part_wrap(restate(&argument, slot_of(&argument, index), made), ex);
    if (argument.method->params[index].mode & SIDL_MODE_IN)
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "prmi_get_part: in a local call '%s' is the caller's own array, and has no part.", arg);
    else
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "prmi_get_part: '%s' is a result, and has a part only once prmi_new_array has made it.",
                   arg);
    return NULL;
}

/* With the object's parts as they are now. In a local call it is that of this rank of the cohort. Needs the
 * lock. */
static struct prmi_layout *find_layout(const struct argument *argument)
{
    static const struct prmi_parts none;
    const struct prmi_cohort *cohort = prmi_cohort_started() ? prmi_cohort_started() : &prmi_alone;
    const struct prmi_target *target = prmi_target_find(argument->object);
    const struct prmi_parts *parts = target ? &target->parts : &none;
    struct prmi_layout *planned = argument->plan ? argument->plan->layout : NULL;
    if (planned && planned->parts == prmi_parts_hash(parts, argument->method))
        return prmi_layout_retain(planned);
    return prmi_layout_create(
        argument->method, planned ? planned->party : (struct prmi_party){true, cohort->rank, 0, cohort->size},
        &(struct prmi_layout_source){parts, .grid = prmi_type_grid(sidl_object_type(argument->object))});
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
    if (faults->failed)
        return NULL;
    sidl_loop_lock();
    share.layout = find_layout(argument);
    sidl_loop_unlock();
    share.is_made = resolve(argument, share.layout, lower, upper, &share.shape, NULL, faults);
    struct prmi_share *kept = &(*argument->shares)->each[prmi_primal(argument->method, argument->index)];
    sidl_loop_lock();
    prmi_layout_release(share.is_made ? kept->layout : share.layout);
    *kept = share.is_made ? share : *kept;
    struct sidl__array *array = share.is_made ? prmi_array_create(&argument->method->params[argument->index],
                                                                  &share.shape, false, faults)
                                              : NULL;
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
