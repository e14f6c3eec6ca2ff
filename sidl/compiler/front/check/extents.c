/* Reduces each extent of an rarray to (scale * variable + offset) / divisor. */
#include "sidl/compiler/front/check/analysis.h"

#include <string.h>

struct term {
    int64_t variable, scale, offset, divisor;
};

struct scope {
    struct analysis *analysis;
    param_list *params;
    bool are_fields;
};

static bool fail(const struct scope *scope, const struct expression *expression, const char *reason)
{
    complain(scope->analysis, expression->place, "%s", reason);
    return false;
}

static bool evaluate_name(const struct scope *scope, const struct expression *name, struct term *term)
{
    for (size_t i = 0; i < scope->params->count; i++) {
        struct param *param = scope->params->items[i];
        if (strcmp(param->name, name->text) != 0 || param->type.kind != SIDL_KIND_INT ||
            param->mode != SIDL_MODE_IN)
            continue;
        param->flags |= SIDL_PARAM_EXTENT;
        *term = (struct term){(int64_t)i, 1, 0, 1};
        return true;
    }
    complain(scope->analysis, name->place, "the extent '%s' must be %s", name->text,
             scope->are_fields ? "an int field of the same struct"
                               : "an 'in int' argument of the same method");
    return false;
}

static bool combine(const struct scope *scope, const struct expression *at, struct term a, struct term b,
                    struct term *term)
{
    char operation = *at->text;
    if (a.variable >= 0 && b.variable >= 0)
        return fail(scope, at, "an extent may mention only one variable, and only once");
    if (operation == '/' && (b.variable >= 0 || b.offset <= 0))
        return fail(scope, at, "an extent may be divided only by a positive constant");
    bool is_reversed = b.variable >= 0;
    int64_t constant = is_reversed ? a.offset : b.offset;
    *term = is_reversed ? b : a;
    if (term->divisor > 1 && (operation == '*' || (operation == '-' && is_reversed)))
        return fail(scope, at, "in an extent, divide last");
    if (operation == '+')
        term->offset += constant * term->divisor;
    else if (operation == '-' && is_reversed)
        *term = (struct term){b.variable, -b.scale, constant - b.offset, 1};
    else if (operation == '-')
        term->offset -= constant * term->divisor;
    else if (operation == '*')
        *term = (struct term){term->variable, term->scale * constant, term->offset * constant, 1};
    else if (term->variable < 0)
        term->offset /= constant;
    else
        term->divisor *= constant;
    if (term->scale != (int32_t)term->scale || term->offset != (int32_t)term->offset ||
        term->divisor > INT32_MAX)
        return fail(scope, at, "this extent does not fit in 32 bits");
    return true;
}

static bool evaluate(const struct scope *scope, const struct expression *expression, struct term *term)
{
    struct term left, right;
    switch (expression->kind) {
    case EXPRESSION_INTEGER:
        *term = (struct term){-1, 0, expression->integer, 1};
        return true;
    case EXPRESSION_NAME:
        return evaluate_name(scope, expression, term);
    case EXPRESSION_GROUP:
        return evaluate(scope, expression->operands.items[0], term);
    default:
        if (expression->kind != EXPRESSION_BINARY || expression->text[1] ||
            !strchr("+-*/", *expression->text))
            return fail(scope, expression, "an extent is made of integers, one variable and + - * /");
        return evaluate(scope, expression->operands.items[0], &left) &&
               evaluate(scope, expression->operands.items[1], &right) &&
               combine(scope, expression, left, right, term);
    }
}

void check_extents(struct analysis *analysis, param_list *params, bool are_fields)
{
    struct scope scope = {analysis, params, are_fields};
    FOR_EACH (param, *params) {
        for (int dim = 0; param->type.extents && dim < param->type.dimen; dim++) {
            struct extent *extent = &param->type.extents[dim];
            struct term term;
            extent->text = expression_spelling(analysis->arena, extent->expression);
            if (!evaluate(&scope, extent->expression, &term))
                continue;
            extent->value = (struct sidl_extent){(int32_t)term.variable, (int32_t)term.scale,
                                                 (int32_t)term.offset, (int32_t)term.divisor};
            if (term.variable < 0 && term.offset < are_fields)
                complain(analysis, extent->expression->place, "the extent of '%s' is %d", param->name,
                         (int)term.offset);
        }
    }
}
