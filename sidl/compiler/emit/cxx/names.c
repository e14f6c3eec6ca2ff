/* Spells SIDL's names in C++, and finds those that collide. */
#include "sidl/compiler/emit/cxx/names.h"

#include <string.h>

#include "sidl/compiler/emit/cxx/reserved.h"

static const char *escaped_if(struct arena *arena, bool is_taken, const char *name)
{
    return is_taken || cxx_is_reserved(name) ? arena_format(arena, "%s_", name) : name;
}

const char *cxx_name(struct arena *arena, const char *name)
{
    return escaped_if(arena, false, name);
}

/* A class's own name is that of its constructors. */
const char *cxx_member_name(struct arena *arena, const struct symbol *type, const char *name)
{
    bool is_of_exception = strcmp(name, "what") == 0 && symbol_is_a(type, "sidl.BaseException");
    const char *spelled = escaped_if(arena, is_of_exception, name);
    bool is_constructor = strcmp(spelled, cxx_short_name(arena, type)) == 0;
    return is_constructor ? arena_format(arena, "%s_", spelled) : spelled;
}

/* Generated code says std:: and sidl:: within users' namespaces. */
const char *cxx_short_name(struct arena *arena, const struct symbol *symbol)
{
    const char *name = symbol->short_name;
    if (symbol->is_builtin)
        return name;
    bool hides_ours = strcmp(name, "std") == 0 || strcmp(name, "sidl") == 0;
    return escaped_if(arena, hides_ours || (!symbol->package && cxx_is_global(name)), name);
}

const char *cxx_full_name(struct arena *arena, const struct symbol *symbol)
{
    const char *name = cxx_short_name(arena, symbol);
    return symbol->package ? arena_format(arena, "%s::%s", cxx_full_name(arena, symbol->package), name)
                           : name;
}

const char *cxx_impl_name(struct arena *arena, const struct method *method, const char *hook)
{
    const char *stem = arena_format(arena, "%s%s", method->name, hook);
    bool is_constructor = strcmp(stem, cxx_short_name(arena, method->owner)) == 0;
    return arena_format(arena, "%s_impl%s", stem, is_constructor ? "_" : "");
}

struct scope {
    struct diagnostics *diagnostics;
    struct arena *arena;
    struct table names;
};

static void claim(struct scope *scope, const char *spelled, const char *name, struct place place)
{
    const char *rival = table_add(scope->arena, &scope->names, spelled, name);
    if (rival && strcmp(rival, name) != 0)
        report_error(scope->diagnostics, place, "'%s' and '%s' would both be called %s in C++; rename one",
                     rival, name, spelled);
}

static void check_params(struct scope scope, param_list params)
{
    FOR_EACH (param, params)
        claim(&scope, cxx_name(scope.arena, param->name), param->name, param->place);
}

static void check_methods(struct scope scope, const struct symbol *type)
{
    FOR_EACH (method, type->methods)
        check_params(scope, method->params);
    FOR_EACH (slot, type->slots) {
        const struct method *method = slot->method;
        struct place place = method->owner == type ? method->place : type->place;
        claim(&scope, cxx_member_name(scope.arena, type, method->name), method->name, place);
        if (method->flags & SIDL_METHOD_NONBLOCKING)
            claim(&scope, arena_format(scope.arena, "%s_send", method->name), method->name, place);
    }
}

/* Only packages can have an underscore of their own. */
static void check_sibling(struct scope scope, const struct model *model, const struct symbol *symbol)
{
    const char *spelled = cxx_short_name(scope.arena, symbol);
    const char *outer = symbol->package ? arena_format(scope.arena, "%s.", symbol->package->name) : "";
    const struct symbol *rival = model_find(model, arena_format(scope.arena, "%s%s", outer, spelled));
    if (rival && rival != symbol)
        report_error(scope.diagnostics, symbol->place,
                     "'%s' and '%s' would both be called %s in C++; rename one", rival->name, symbol->name,
                     cxx_full_name(scope.arena, symbol));
}

static void check_class(struct scope scope, const struct output *output, const struct symbol *class)
{
    static const char *const hooks[] = {"", "_pre", "_post"};
    FOR_EACH (method, class->methods)
        for (size_t i = 0; i < (output->target->hooks ? sizeof hooks / sizeof *hooks : 1); i++)
            claim(&scope, cxx_impl_name(scope.arena, method, hooks[i]), method->name, method->place);
    const struct symbol *rival = model_find(output->model, arena_format(scope.arena, "%s_impl", class->name));
    if (rival)
        report_error(scope.diagnostics, rival->place,
                     "C++ needs the name '%s' to implement %s; rename the package", rival->short_name,
                     class->name);
}

void cxx_check_names(struct output *output, const struct symbol *symbol)
{
    struct arena scratch = {0};
    struct scope scope = {.diagnostics = output->diagnostics, .arena = &scratch};
    static const char *const headers[] = {"prmi", "prmi_group", "prmi_view"};
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        if (strcmp(symbol->c_name, headers[i]) == 0)
            report_error(output->diagnostics, symbol->place,
                         "the header of '%s' would hide prmi's own %s.hxx; rename it", symbol->name,
                         headers[i]);
    check_sibling(scope, output->model, symbol);
    if (symbol->kind == SYMBOL_CLASS && output->target->action == ACTION_SERVER)
        check_class(scope, output, symbol);
    check_methods(scope, symbol);
    check_params(scope, symbol->fields);
    FOR_EACH (enumerator, symbol->enumerators)
        claim(&scope, cxx_name(&scratch, enumerator->name), enumerator->name, enumerator->place);
    arena_free(&scratch);
}
