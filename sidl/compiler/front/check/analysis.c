/* Runs the stages that make a checked model. */
#include "sidl/compiler/front/check/analysis.h"

static void take_as_input(struct symbol *symbol)
{
    symbol->is_input = true;
    FOR_EACH (member, symbol->members)
        take_as_input(member);
}

static bool has_methods(const struct symbol *type)
{
    return type->kind == SYMBOL_CLASS || type->kind == SYMBOL_INTERFACE;
}

void analyse(struct analysis *analysis, unit_list units, const char *const named[], size_t named_count)
{
    gather(analysis, units);
    for (size_t i = 0; i < named_count; i++) {
        struct symbol *symbol = model_find(analysis->model, named[i]);
        if (symbol)
            take_as_input(symbol);
        else
            complain(analysis, NOWHERE,
                     "'%s' is no file, and no repository (-R) has a type or package of that name", named[i]);
    }
    FOR_EACH (symbol, analysis->model->symbols)
        if (symbol->is_input || symbol->is_builtin)
            reach(analysis, symbol);
    resolve(analysis);
    FOR_EACH (type, analysis->reached) {
        if (has_methods(type))
            add_twins(analysis, type);
        else
            check_values(analysis, type);
    }
    FOR_EACH (type, analysis->reached)
        if (has_methods(type))
            inherit(analysis, type);
    FOR_EACH (type, analysis->reached) {
        if (!has_methods(type) || diagnostics_are_full(analysis->diagnostics))
            continue;
        check_methods(analysis, type);
        check_slots(analysis, type);
        check_contracts(analysis, type);
    }
}
