/* Gives SIDL's names their form in Python, and refuses those that would clash there. */
#include "sidl/compiler/emit/python/names.h"

#include <string.h>

/* The lists have a blank on each side of every word. */
static const char keywords[] =
    " False None True and as assert async await break class continue def del elif else except finally for "
    "from"
    " global if import in is lambda nonlocal not or pass raise return try while with yield ";

/* The modules that the stubs import, and those that mypy lets nothing replace. */
static const char needed_modules[] =
    " abc array builtins collections dataclasses numpy prmi sys types typing typing_extensions ";

static bool is_among(const char *words, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = strstr(words, name); at; at = strstr(at + 1, name))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

const char *python_name(struct arena *arena, const char *name)
{
    return is_among(keywords, name) ? arena_format(arena, "%s_", name) : name;
}

const char *python_enumerator(struct arena *arena, const char *name)
{
    return strcmp(name, "mro") == 0 ? "mro_" : python_name(arena, name);
}

const char *python_path(struct arena *arena, const struct symbol *package, const char *separator)
{
    const char *own = python_name(arena, package->short_name);
    if (!package->package)
        return own;
    return arena_format(arena, "%s%s%s", python_path(arena, package->package, separator), separator, own);
}

static void report_clash(struct diagnostics *diagnostics, struct place place, const char *keyword)
{
    report_error(diagnostics, place, "'%s' and '%s_' would both be called %s_ in Python; rename one", keyword,
                 keyword, keyword);
}

/* No other name among `seen` may have the spelling that `name` has in Python. */
static void claim(struct diagnostics *diagnostics, struct table *seen, const char *name, const char *spelling,
                  struct place place)
{
    const char *earlier = table_add(diagnostics->arena, seen, spelling, name);
    if (earlier)
        report_clash(diagnostics, place, strcmp(name, spelling) != 0 ? name : earlier);
}

static void check_params(struct diagnostics *diagnostics, param_list params)
{
    struct table seen = {0};
    FOR_EACH (param, params)
        claim(diagnostics, &seen, param->name, python_name(diagnostics->arena, param->name), param->place);
}

static bool inherits_both(const struct symbol *type, const char *one, const char *other)
{
    FOR_EACH (ancestor, type->ancestors)
        if (symbol_find_slot(ancestor, one) && symbol_find_slot(ancestor, other))
            return true;
    return false;
}

/* A clash is reported for the first type that has both methods. */
static void check_methods(struct diagnostics *diagnostics, const struct symbol *type)
{
    FOR_EACH (slot, type->slots) {
        const char *name = slot->method->name;
        const struct slot *rival = symbol_find_slot(type, python_name(diagnostics->arena, name));
        if (!rival || rival == slot || inherits_both(type, name, rival->method->name))
            continue;
        const struct method *later = rival->method->owner == type ? rival->method : slot->method;
        report_clash(diagnostics, later->owner == type && !later->is_implied ? later->place : type->place,
                     name);
    }
    FOR_EACH (method, type->methods)
        if (!method->is_implied)
            check_params(diagnostics, method->params);
}

void check_python_names(struct diagnostics *diagnostics, const struct model *model,
                        const struct symbol *symbol)
{
    if (!symbol->package && is_among(needed_modules, symbol->name))
        report_error(
            diagnostics, symbol->place,
            "the stub of the package '%s' would hide Python's module of that name, which type checkers need; "
            "rename it, or put it inside another",
            symbol->name);
    const struct symbol *rival =
        is_among(keywords, symbol->short_name)
            ? model_find(model, arena_format(diagnostics->arena, "%s_", symbol->name))
            : NULL;
    if (rival)
        report_clash(diagnostics, rival->index > symbol->index ? rival->place : symbol->place,
                     symbol->short_name);
    struct table enumerators = {0};
    FOR_EACH (enumerator, symbol->enumerators)
        claim(diagnostics, &enumerators, enumerator->name,
              python_enumerator(diagnostics->arena, enumerator->name), enumerator->place);
    check_params(diagnostics, symbol->fields);
    check_methods(diagnostics, symbol);
}
