/* The rules for enums, structs, arguments and methods. */
#include "sidl/compiler/front/check/analysis.h"

#include "sidl/compiler/base/bounds.h"

#include <string.h>

enum { LONGEST_BABEL_FIELD = 24 };

/* An enumerator without a value takes the smallest non-negative one that is still free. */
static void check_enum(struct analysis *analysis, struct symbol *type)
{
    struct table names = {0};
    struct table values = {0};
    FOR_EACH (enumerator, type->enumerators) {
        check_name(analysis, enumerator->name, enumerator->place, type);
        check_unique(analysis, &names, enumerator->name, &enumerator->place);
        if (!enumerator->is_explicit)
            continue;
        const char *key = arena_format(analysis->arena, "%d", enumerator->value);
        const struct enumerator *earlier = table_add(analysis->arena, &values, key, enumerator);
        if (earlier)
            complain(analysis, enumerator->place, "'%s' has the value %s, as '%s' has", enumerator->name, key,
                     earlier->name);
    }
    int32_t next = 0;
    FOR_EACH (enumerator, type->enumerators) {
        if (enumerator->is_explicit)
            continue;
        while (table_find(&values, arena_format(analysis->arena, "%d", next)))
            next++;
        enumerator->value = next++;
    }
}

static void check_elements(struct analysis *analysis, const struct type *type)
{
    bool is_raw_element = type->element >= SIDL_KIND_CHAR && type->element <= SIDL_KIND_LONG;
    if (type->kind == SIDL_KIND_RARRAY && !is_raw_element)
        complain(analysis, type->place,
                 "an rarray holds int, long, float, double, fcomplex, dcomplex or char");
    else if (type->element == SIDL_KIND_STRUCT)
        complain(analysis, type->place, "the C binding has no arrays of structs");
}

static void check_struct(struct analysis *analysis, struct symbol *type, int depth)
{
    if (type->progress != PROGRESS_NONE)
        return;
    type->progress = PROGRESS_BEGUN;
    struct table names = {0};
    check_extents(analysis, &type->fields, true);
    FOR_EACH (field, type->fields) {
        check_name(analysis, field->name, field->place, type);
        check_unique(analysis, &names, field->name, &field->place);
        check_elements(analysis, &field->type);
        if (strlen(field->name) > LONGEST_BABEL_FIELD)
            complain(analysis, field->place, "the name of a field has %d characters at most",
                     LONGEST_BABEL_FIELD);
        type->holds_rarray |= field->type.kind == SIDL_KIND_RARRAY;
        if (field->type.kind != SIDL_KIND_STRUCT)
            continue;
        struct symbol *inner = field->type.symbol;
        if (inner->progress == PROGRESS_BEGUN) {
            complain(analysis, field->place, "through '%s', the struct '%s' contains itself", field->name,
                     inner->name);
            continue;
        }
        if (depth < MAX_STRUCT_DEPTH)
            check_struct(analysis, inner, depth + 1);
        if (depth == MAX_STRUCT_DEPTH || inner->depth == MAX_STRUCT_DEPTH)
            complain(analysis, field->place, "structs are nested deeper than the limit of %d",
                     MAX_STRUCT_DEPTH);
        type->holds_rarray |= inner->holds_rarray;
        type->depth = inner->depth >= type->depth ? inner->depth + 1 : type->depth;
    }
    type->progress = PROGRESS_DONE;
}

void check_values(struct analysis *analysis, struct symbol *enum_or_struct)
{
    if (enum_or_struct->kind == SYMBOL_ENUM)
        check_enum(analysis, enum_or_struct);
    else
        check_struct(analysis, enum_or_struct, 0);
}

static void check_parallel(struct analysis *analysis, const struct method *method, const struct param *param)
{
    const struct type *type = &param->type;
    bool has_plain_elements = (type->element >= SIDL_KIND_BOOL && type->element <= SIDL_KIND_LONG) ||
                              type->element == SIDL_KIND_ENUM;
    if (!(method->flags & SIDL_METHOD_COLLECTIVE))
        complain(analysis, param->parallel_place,
                 "only a collective method has parallel arrays; '%s' is not collective", method->name);
    else if (type->kind < SIDL_KIND_ARRAY)
        complain(analysis, param->parallel_place, "only an array or an rarray can be parallel");
    else if (!has_plain_elements)
        complain(analysis, type->place, "a parallel array holds bool, char, numbers or an enum");
    else if (param->layout && param->layout_count != type->dimen)
        complain(analysis, param->parallel_place, "the layout has %d dimension%s, but '%s' has %d",
                 param->layout_count, param->layout_count == 1 ? "" : "s", param->name, type->dimen);
}

static const char *first_fault(const struct param *param)
{
    if (param->mode == SIDL_MODE_IN)
        return "reduce[first] belongs on a result, or on an out or inout argument";
    if (param->flags & SIDL_PARAM_PARALLEL)
        return "a parallel array cannot have reduce[first]: each rank gives its own elements";
    return param->type.kind == SIDL_KIND_VOID ? "a void method has no result for reduce[first]" : NULL;
}

static const char *reduce_fault(const struct method *method, const struct param *param)
{
    enum sidl_kind kind = param->type.kind >= SIDL_KIND_ARRAY ? param->type.element : param->type.kind;
    bool is_logical = param->reduce >= SIDL_REDUCE_AND;
    if (!(method->flags & SIDL_METHOD_COLLECTIVE))
        return "only a collective method has reductions";
    if (param->flags & SIDL_PARAM_FIRST)
        return first_fault(param);
    if (param->mode != SIDL_MODE_OUT)
        return "only a result or an out argument can be reduced";
    if (param->flags & SIDL_PARAM_PARALLEL)
        return "a parallel array cannot be reduced; its part can combine elements, with setCombine";
    if (kind < SIDL_KIND_BOOL || kind > SIDL_KIND_LONG || kind == SIDL_KIND_CHAR)
        return "only a number, a bool or an array of them can be reduced";
    if (is_logical && kind != SIDL_KIND_BOOL && kind != SIDL_KIND_INT && kind != SIDL_KIND_LONG)
        return "'and' and 'or' reduce only bool, int and long";
    if (!is_logical && kind == SIDL_KIND_BOOL)
        return "a bool is reduced by 'and' or 'or'";
    if (param->reduce >= SIDL_REDUCE_MIN && (kind == SIDL_KIND_DCOMPLEX || kind == SIDL_KIND_FCOMPLEX))
        return "complex numbers have no minimum or maximum";
    return NULL;
}

static void check_value(struct analysis *analysis, const struct method *method, const struct param *param)
{
    const struct type *type = &param->type;
    const struct symbol *symbol = type->symbol;
    check_elements(analysis, type);
    if (param->mode == SIDL_MODE_OUT && type->kind == SIDL_KIND_RARRAY)
        complain(analysis, type->place, "an rarray is in or inout: it cannot be an out argument or a result");
    if (param->mode == SIDL_MODE_OUT && type->kind == SIDL_KIND_STRUCT && symbol->holds_rarray)
        complain(analysis, type->place, "'%s' holds an rarray, so it cannot be an out argument or a result",
                 symbol->name);
    if ((param->flags & SIDL_PARAM_COPY) && method->owner->kind == SYMBOL_CLASS &&
        type->kind == SIDL_KIND_OBJECT && symbol && !symbol->is_damaged && param != &method->result &&
        !symbol_is_a(symbol, "sidl.io.Serializable"))
        complain(analysis, type->place, "'%s' cannot be copied: it is not sidl.io.Serializable",
                 symbol->name);
    if (param->flags & SIDL_PARAM_PARALLEL)
        check_parallel(analysis, method, param);
    if (reduction_of(param) && reduce_fault(method, param))
        complain(analysis, param->reduce_place, "%s", reduce_fault(method, param));
}

static void check_modifiers(struct analysis *analysis, const struct method *method)
{
    bool is_collective = method->flags & SIDL_METHOD_COLLECTIVE;
    if (is_collective && (method->flags & (SIDL_METHOD_STATIC | SIDL_METHOD_LOCAL)))
        complain(analysis, method->place, "a collective method cannot be %s",
                 method->flags & SIDL_METHOD_STATIC ? "static" : "local");
    if (!is_collective && (method->flags & SIDL_METHOD_RELAXED))
        complain(analysis, method->place, "only a collective method can be relaxed");
    if (!(method->flags & SIDL_METHOD_ONEWAY))
        return;
    if (method->result.type.kind != SIDL_KIND_VOID)
        complain(analysis, method->result.place, "a oneway method cannot have a result");
    FOR_EACH (param, method->params)
        if (param->mode != SIDL_MODE_IN)
            complain(analysis, param->mode_place, "a oneway method cannot have the %s argument '%s'",
                     mode_word(param->mode), param->name);
}

/* m_send and m_recv are functions beside m. */
static void check_derived_names(struct analysis *analysis, const struct method *method)
{
    static const char *const endings[] = {"send", "recv"};
    for (size_t i = 0; i < 2 && (method->flags & SIDL_METHOD_NONBLOCKING); i++) {
        const char *name = arena_format(analysis->arena, "%s_%s", method->name, endings[i]);
        if (symbol_find_slot(method->owner, name))
            complain(analysis, method->place,
                     "the nonblocking method '%s' needs the name '%s', which is taken", method->name, name);
    }
}

static void check_method_name(struct analysis *analysis, const struct method *method)
{
    const struct symbol *type = method->owner;
    check_name(analysis, method->name, method->place, type);
    check_derived_names(analysis, method);
    if (strcmp(method->name, type->short_name) == 0 || strcmp(method->short_name, type->short_name) == 0)
        complain(analysis, method->place, "a method cannot have the name of its type");
    const char *suffix = arena_format(analysis->arena, " %s ", method->suffix);
    if (*method->suffix && strstr(" _f _m _a _i _mi _fi _s _p ", suffix))
        caution(analysis, method->place, "Babel's Fortran binding uses the suffix [%s] itself",
                method->suffix);
}

static void check_method(struct analysis *analysis, const struct method *method)
{
    struct table names = {0};
    check_method_name(analysis, method);
    check_modifiers(analysis, method);
    check_value(analysis, method, &method->result);
    FOR_EACH (param, method->params) {
        check_name(analysis, param->name, param->place, method->owner);
        check_unique(analysis, &names, param->name, &param->place);
        check_value(analysis, method, param);
    }
    FOR_EACH (thrown, method->throws) {
        if (!thrown->symbol || thrown->symbol->is_damaged ||
            symbol_is_a(thrown->symbol, "sidl.BaseException"))
            continue;
        /* Babel lets interfaces get away with it. */
        if (method->owner->kind == SYMBOL_CLASS || thrown->symbol->kind > SYMBOL_INTERFACE)
            complain(analysis, thrown->place, "'%s' cannot be thrown: it is no sidl.BaseException",
                     thrown->symbol->name);
        else
            caution(analysis, thrown->place, "'%s' cannot be thrown: it is no sidl.BaseException",
                    thrown->symbol->name);
    }
}

void check_methods(struct analysis *analysis, struct symbol *type)
{
    struct table names = {0};
    FOR_EACH (method, type->methods) {
        if (!method->is_implied || method->primal)
            check_unique(analysis, &names, method->name, &method->place);
        if (!method->is_implied)
            check_method(analysis, method);
    }
}
