/* Keeps a rank's parts and shapes for a call, and turns them and the method's SIDL into stands. */
#include "prmi/plan/layout.h"

#include <stdlib.h>

#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"

struct prmi_layout *prmi_layout_create(const struct sidl_method *method, struct prmi_party party,
                                       const struct prmi_layout_source *source)
{
    struct prmi_layout *layout = calloc(1, sizeof *layout + (method->count + 1U) * sizeof *layout->each);
    if (!layout)
        return NULL;
    *layout =
        (struct prmi_layout){1, method, party, source->grid, .parts = prmi_parts_hash(source->parts, method)};
    struct sidl_reader shapes = source->shapes;
    sidl_put(&layout->shapes, shapes.at, shapes.left);
    for (size_t i = 0; i <= method->count; i++) {
        struct prmi_argument *argument = &layout->each[i];
        if (!prmi_is_laid_out(&method->params[i], SIDL_MODE_INOUT))
            continue;
        argument->setting = prmi_parts_find(source->parts, method, i);
        if (argument->setting)
            argument->setting->references++;
        argument->routes = source->routes ? redist_routes_retain(source->routes[i]) : NULL;
        if (shapes.left > 0 && (!party.callee || (method->params[i].mode & SIDL_MODE_OUT)))
            prmi_shape_get(&shapes, &argument->shape);
    }
    for (size_t i = 0; i <= method->count; i++)
        layout->each[i].shape = layout->each[prmi_primal(method, i)].shape;
    if (!layout->shapes.failed)
        return layout;
    prmi_layout_release(layout);
    return NULL;
}

void prmi_layout_release(struct prmi_layout *layout)
{
    if (!layout || --layout->references > 0)
        return;
    for (size_t i = 0; i <= layout->method->count; i++) {
        prmi_setting_release(layout->each[i].setting);
        redist_routes_release(layout->each[i].routes);
    }
    sidl_buffer_free(&layout->shapes);
    free(layout);
}

static bool is_of_records(int64_t deal)
{
    return deal == SIDL_DEAL_RAGGED || deal == SIDL_DEAL_ROUTED;
}

bool prmi_layout_has_records(const struct prmi_layout *layout)
{
    for (size_t i = 0; i < layout->method->count; i++) {
        const struct sidl_param *param = &layout->method->params[i];
        const struct redist_part *part =
            layout->each[i].setting ? layout->each[i].setting->sealed.part : NULL;
        for (int32_t dim = 0; prmi_is_laid_out(param, SIDL_MODE_IN) && dim < param->dimen; dim++) {
            const enum redist_kind kind = part ? part->rules[dim].kind : REDIST_UNSET;
            if (kind == REDIST_RAGGED ||
                (kind == REDIST_UNSET && param->layout && is_of_records(param->layout[dim])))
                return true;
        }
    }
    return false;
}

bool prmi_layout_has_rules(const struct prmi_layout *layout, size_t index)
{
    const struct prmi_setting *setting = layout->each[index].setting;
    return setting && (setting->has_boxes || (setting->sealed.part && setting->sealed.has_rules));
}

int32_t prmi_model_of(const struct sidl_method *method, size_t index, int32_t dim, int32_t *theirs)
{
    const int64_t *deals = method->params[index].layout;
    if (!deals || deals[dim] > SIDL_DEAL_LIKE)
        return -1;
    const int32_t model = (int32_t)(SIDL_DEAL_LIKE - deals[dim]);
    *theirs = method->params[model].dimen == 1 ? 0 : dim;
    return model;
}

void prmi_layout_follow_bounds(const struct prmi_layout *layout, size_t index, struct redist_shape *shape)
{
    const struct sidl_method *method = layout->method;
    for (int32_t dim = 0; !layout->party.callee && dim < shape->dims; dim++) {
        int32_t model = (int32_t)prmi_primal(method, index);
        int32_t theirs = dim;
        while (model >= 0 && method->params[model].mode == SIDL_MODE_OUT)
            model = prmi_model_of(method, (size_t)model, theirs, &theirs);
        const struct redist_shape *given = model >= 0 ? &layout->each[model].shape : NULL;
        if (given && given->dims > 0 && shape->length[dim] > 0 && shape->length[dim] <= given->length[theirs])
            shape->lower[dim] = given->lower[theirs];
    }
}

static void list_after_models(const struct sidl_method *method, enum sidl_mode mode, size_t index,
                              size_t order[], size_t *count)
{
    for (size_t i = 0; i < *count; i++)
        if (order[i] == index)
            return;
    if (!prmi_is_laid_out(&method->params[index], mode))
        return;
    for (int32_t dim = 0, theirs; dim < method->params[index].dimen; dim++)
        if (prmi_model_of(method, index, dim, &theirs) >= 0)
            list_after_models(method, mode, (size_t)prmi_model_of(method, index, dim, &theirs), order, count);
    order[(*count)++] = index;
}

size_t prmi_list_laid_out(const struct sidl_method *method, enum sidl_mode mode, size_t order[])
{
    size_t count = 0;
    for (size_t i = 0; i <= method->count; i++)
        list_after_models(method, mode, i, order, &count);
    return count;
}

/* True if any of them also sets the caller's default. */
static bool read_words(struct redist_member *member, const struct sidl_method *method,
                       struct prmi_stand_request request)
{
    const int64_t *deals = method->params[request.index].layout;
    bool has_words = false;
    member->deal[0] = member->callee ? REDIST_BLOCK : REDIST_WHOLE;
    for (int32_t dim = 0; deals && dim < member->dims; dim++) {
        const int32_t model = prmi_model_of(method, request.index, dim, &member->like[dim].dim);
        member->like[dim].stand = model >= 0 ? request.models[model] : NULL;
        has_words |= model >= 0 || is_of_records(deals[dim]);
        member->deal[dim] = deals[dim] == SIDL_DEAL_RAGGED ? REDIST_RECORDS
                            : deals[dim] == SIDL_DEAL_ROUTED
                                ? (request.plans_result ? REDIST_RECORDS : REDIST_ROUTED)
                            : member->callee && model < 0 ? deals[dim]
                                                          : REDIST_WHOLE;
    }
    return has_words;
}

/* The grid attribute goes to the dimensions that are dealt, if it has as many entries. Gives whether it does.
 */
static bool spread_grid(struct redist_member *member, const char *attribute, bool has_rules)
{
    int32_t entries[REDIST_MAX_DIMS];
    int32_t left = prmi_grid_read(attribute, entries);
    for (int32_t dim = 0; dim < member->dims; dim++)
        left -= has_rules || member->deal[dim] != REDIST_WHOLE;
    for (int32_t dim = 0, next = 0; dim < member->dims && left == 0; dim++)
        member->grid[dim] = has_rules || member->deal[dim] != REDIST_WHOLE ? entries[next++] : 0;
    return attribute && left == 0;
}

static bool check_setting(const struct prmi_setting *setting, const struct sidl_param *param,
                          const struct redist_member *member, struct redist_error *error)
{
    const bool is_floating = param->element >= SIDL_KIND_DCOMPLEX && param->element <= SIDL_KIND_FLOAT;
    if (setting->ranks != member->ranks)
        return redist_refuse(
            error, "its parts were set for a whole cohort, but one rank is called alone. Publish the "
                   "object, or use its _getParallelURLs.");
    if (!setting->sealed.part || !setting->sealed.part->weights.links)
        return true;
    if (param->mode == SIDL_MODE_INOUT)
        return redist_refuse(
            error, "an inout argument cannot have weights, since they lead one way. Use an in and an "
                   "out argument, each with its own.");
    return is_floating || redist_refuse(error, "weights need real or complex elements.");
}

static enum redist_default default_of(const struct sidl_param *param, bool callee, bool is_back,
                                      bool has_words)
{
    if (callee)
        return is_back && param->mode == SIDL_MODE_OUT && !param->layout ? REDIST_OWN_BOUNDS : REDIST_DEALT;
    if (has_words)
        return REDIST_DEALT;
    return param->mode == SIDL_MODE_OUT ? REDIST_EVERYTHING : REDIST_OWN_BOUNDS;
}

bool prmi_layout_stand(const struct prmi_layout *layout, struct prmi_stand_request request,
                       struct redist_stand *stand, struct redist_error *error)
{
    const struct sidl_param *param = &layout->method->params[request.index];
    const struct prmi_argument *argument = &layout->each[request.index];
    const struct prmi_setting *setting =
        argument->setting && argument->setting->ranks ? argument->setting : NULL;
    const struct prmi_party party = layout->party;
    struct redist_member member = {party.callee == request.is_back ? REDIST_GIVER : REDIST_RECEIVER,
                                   party.callee,
                                   party.callee ? party.callees : party.callers,
                                   param->dimen,
                                   .unnumbered = param->kind == SIDL_KIND_RARRAY,
                                   .is_in_place = !party.callee && param->mode == SIDL_MODE_INOUT,
                                   .has_boxes = setting && setting->has_boxes,
                                   .rank = party.rank,
                                   .part = setting && setting->sealed.part ? &setting->sealed : NULL,
                                   .shape = request.plans_result ? (struct redist_shape){0} : argument->shape,
                                   .routes = argument->routes};
    const bool has_words = read_words(&member, layout->method, request);
    const bool has_grid = spread_grid(&member, layout->grid, setting && setting->has_rules);
    member.otherwise = member.shape.has_indices && !prmi_layout_has_rules(layout, request.index)
                           ? REDIST_OWN_BOUNDS
                           : default_of(param, party.callee, request.is_back, has_words);
    if (setting)
        memcpy(member.before, setting->before[has_grid], sizeof member.before);
    return (!setting || check_setting(setting, param, &member, error)) &&
           redist_stand_make(stand, &member, error);
}
