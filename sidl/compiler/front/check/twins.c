/* Gives each method with %attrib{tangent="..."} its twin m_tl. */
#include "sidl/compiler/front/check/analysis.h"

#include <string.h>

static const struct attribute *tangent_attribute(const struct method *method)
{
    FOR_EACH (attribute, method->attributes)
        if (strcmp(attribute->key, "tangent") == 0)
            return attribute;
    return NULL;
}

static bool is_floating(const struct type *type)
{
    enum sidl_kind kind = type->kind >= SIDL_KIND_ARRAY ? type->element : type->kind;
    return kind >= SIDL_KIND_DCOMPLEX && kind <= SIDL_KIND_FLOAT;
}

static struct param *copy_param(struct arena *arena, const struct param *param)
{
    struct param *copy = arena_alloc(arena, sizeof *copy);
    *copy = *param;
    return copy;
}

param_list copy_params(struct arena *arena, param_list params)
{
    param_list copies = {0};
    FOR_EACH (param, params)
        LIST_ADD(arena, copies, copy_param(arena, param));
    return copies;
}

static void add_tangent(struct analysis *analysis, struct method *twin, const char *name, struct place place)
{
    const struct method *method = twin->primal;
    size_t index = 0;
    while (index < method->params.count && strcmp(method->params.items[index]->name, name) != 0)
        index++;
    const struct param *primal = index < method->params.count ? method->params.items[index] : &method->result;
    if (strcmp(primal->name, name) != 0) {
        complain(analysis, place, "the tangent '%s' is no argument of '%s'; the result is called _retval",
                 name, method->name);
        return;
    }
    if (!is_floating(&primal->type)) {
        complain(analysis, place, "'%s' has no tangent: it is %s, not floating-point", name,
                 type_spelling(analysis->arena, &primal->type));
        return;
    }
    const char *tangent_name = arena_format(analysis->arena, "%s_tl", name);
    FOR_EACH (param, twin->params) {
        if (strcasecmp(param->name, tangent_name) == 0) {
            complain(analysis, place, "'%s' would have two arguments called '%s'", twin->name, tangent_name);
            return;
        }
    }
    struct param *tangent = copy_param(analysis->arena, primal);
    tangent->name = tangent_name;
    tangent->flags |= SIDL_PARAM_TANGENT;
    tangent->primal = primal == &method->result ? SIZE_MAX : index;
    tangent->doc = arena_format(analysis->arena, "The derivative of %s.",
                                primal == &method->result ? "the result" : name);
    LIST_ADD(analysis->arena, twin->params, tangent);
}

static struct method *make_twin(struct analysis *analysis, struct method *method,
                                const struct attribute *attribute)
{
    struct arena *arena = analysis->arena;
    struct method *twin = arena_alloc(arena, sizeof *twin);
    *twin = *method;
    twin->name = twin->short_name = arena_format(arena, "%s_tl", method->name);
    twin->suffix = "";
    twin->is_implied = true;
    twin->primal = method;
    twin->from = (struct reference){0};
    twin->checks = (check_list){0};
    twin->attributes = (attribute_list){0};
    twin->doc = arena_format(arena, "As %s, and also carries derivatives forward.", method->name);
    twin->params = copy_params(arena, method->params);

    char *rest = arena_format(arena, "%s", attribute->value ? attribute->value : "");
    if (!rest[strspn(rest, ", \t")])
        complain(analysis, attribute->place,
                 "'tangent' needs the names of arguments, as in tangent=\"x,_retval\"");
    for (const char *name; (name = strsep(&rest, ", \t"));)
        if (*name)
            add_tangent(analysis, twin, name, attribute->place);
    FOR_EACH (param, twin->params)
        if (param->primal == SIZE_MAX)
            param->primal = twin->params.count;
    return twin;
}

void add_twins(struct analysis *analysis, struct symbol *type)
{
    method_list written = type->methods;
    type->methods = (method_list){0};
    FOR_EACH (method, written) {
        check_extents(analysis, &method->params, false);
        /* Tangents come after the arguments, so a `like` means the same index in the twin. */
        check_layouts(analysis, method);
        LIST_ADD(analysis->arena, type->methods, method);
        const struct attribute *attribute = tangent_attribute(method);
        if (attribute)
            LIST_ADD(analysis->arena, type->methods, make_twin(analysis, method, attribute));
    }
}
