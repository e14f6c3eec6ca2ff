/* The rules for ragged, routed and like. The run time holds descriptors to the same ones, in
 * sidl/runtime/marshal/description_layout.c. */
#include "sidl/compiler/front/check/analysis.h"

#include <string.h>

struct scope {
    struct analysis *analysis;
    struct method *method;
    enum { UNSEEN, ON_THE_WAY, CHECKED } * progress; /* of each argument, and of the result */
};

/* One dimension of one array. */
struct dimension {
    const struct param *param;
    int dim;
};

#define refuse(scope, param, ...) (complain((scope)->analysis, (param)->parallel_place, __VA_ARGS__), false)

static const char *title_of(const struct scope *scope, const struct param *param)
{
    if (param == &scope->method->result)
        return "the result";
    return arena_format(scope->analysis->arena, "'%s'", param->name);
}

/* Whether types.c has nothing to say about the number of its dimensions. */
static bool has_fitting_layout(const struct param *param)
{
    return param->type.dimen > 0 && (!param->layout || param->layout_count == param->type.dimen);
}

/* Where a chain of `like`s ends. Every array on the way must have passed check_layout. */
static struct dimension origin_of(const struct scope *scope, const struct param *param, int dim)
{
    while (agreed_deal(param, dim) <= SIDL_DEAL_LIKE) {
        param = scope->method->params.items[SIDL_DEAL_LIKE - param->layout[dim]];
        dim = param->type.dimen == 1 ? 0 : dim;
    }
    return (struct dimension){param, dim};
}

static bool check_layout(const struct scope *scope, size_t index);

static bool resolve_like(const struct scope *scope, struct param *param, int dim)
{
    const param_list params = scope->method->params;
    const char *title = title_of(scope, param);
    const char *name = param->likes[dim];
    size_t index = 0;
    while (index < params.count && strcmp(params.items[index]->name, name) != 0)
        index++;
    if (index == params.count && strcmp(name, scope->method->result.name) == 0)
        return refuse(scope, param, "nothing can be like the result; make the result like an argument");
    if (index == params.count)
        return refuse(scope, param, "%s is like '%s', which is no argument of '%s'", title, name,
                      scope->method->name);
    const struct param *target = params.items[index];
    if (target == param)
        return refuse(scope, param, "%s cannot be like itself", title);
    if (!(target->flags & SIDL_PARAM_PARALLEL))
        return refuse(scope, param, "%s is like '%s', which is not parallel", title, name);
    if (param->mode != SIDL_MODE_OUT && target->mode == SIDL_MODE_OUT)
        return refuse(
            scope, param,
            "the %s argument %s cannot be like the out argument '%s', which has no layout until the "
            "method returns",
            mode_word(param->mode), title, name);
    if (scope->progress[index] == ON_THE_WAY)
        return refuse(scope, param, "through '%s', %s is like itself", name, title);
    if (!check_layout(scope, index))
        return false;
    if (target->type.dimen > 1 && dim >= target->type.dimen)
        return refuse(scope, param, "%s is like '%s' in a dimension that '%s' lacks: it has only %d", title,
                      name, name, target->type.dimen);
    param->layout[dim] = SIDL_DEAL_LIKE - (int64_t)index;
    return true;
}

static bool check_routed(const struct scope *scope, const struct param *param)
{
    if (param->mode == SIDL_MODE_IN && param->type.element == SIDL_KIND_INT && param->type.dimen == 1)
        return true;
    return refuse(scope, param,
                  "only an in array<int,1> or rarray<int,1> can be routed: it holds each record's rank, and "
                  "other arrays can be like it");
}

static bool check_records(const struct scope *scope, const struct param *param)
{
    int records = 0;
    int dealt = 0;
    for (int dim = 0; dim < param->layout_count; dim++) {
        struct dimension origin = origin_of(scope, param, dim);
        records += agreed_deal(origin.param, origin.dim) != SIDL_DEAL_WHOLE;
        dealt += param->layout[dim] != SIDL_DEAL_WHOLE;
    }
    if (records == 0 || dealt == 1)
        return true;
    return refuse(scope, param, "%s has %s (ragged, routed, or like one of those)%s", title_of(scope, param),
                  records > 1 ? "several dimensions of records" : "a dimension of records",
                  records > 1 ? ", but an array can have only one" : ", so its other dimensions must be *");
}

static bool check_origins_differ(const struct scope *scope, const struct param *param)
{
    struct dimension origins[MAX_DIMENSIONS];
    for (int dim = 0; dim < param->layout_count; dim++) {
        origins[dim] = origin_of(scope, param, dim);
        for (int earlier = 0; earlier < dim; earlier++)
            if (origins[earlier].param == origins[dim].param && origins[earlier].dim == origins[dim].dim)
                return refuse(scope, param, "two dimensions of %s are like the same dimension of '%s'",
                              title_of(scope, param), origins[dim].param->name);
    }
    return true;
}

static bool check_dimensions(const struct scope *scope, struct param *param)
{
    for (int dim = 0; dim < param->layout_count; dim++) {
        if (param->likes[dim] && !resolve_like(scope, param, dim))
            return false;
        if (param->layout[dim] == SIDL_DEAL_ROUTED && !check_routed(scope, param))
            return false;
    }
    return check_origins_differ(scope, param) && check_records(scope, param);
}

/* Checks an argument or, past the last, the result; and before it all that it is like. */
static bool check_layout(const struct scope *scope, size_t index)
{
    struct method *method = scope->method;
    struct param *param = index < method->params.count ? method->params.items[index] : &method->result;
    if (scope->progress[index] == UNSEEN && (param->flags & SIDL_PARAM_PARALLEL)) {
        scope->progress[index] = ON_THE_WAY;
        if (!has_fitting_layout(param) || !check_dimensions(scope, param))
            param->has_damaged_layout = true;
        scope->progress[index] = CHECKED;
    }
    return !param->has_damaged_layout;
}

void check_layouts(struct analysis *analysis, struct method *method)
{
    struct scope scope = {analysis, method, NULL};
    scope.progress = arena_alloc(analysis->arena, (method->params.count + 1) * sizeof *scope.progress);
    for (size_t i = 0; i <= method->params.count; i++)
        check_layout(&scope, i);
}
