/* The rules of overriding, overloading and abstract classes. */
#include "sidl/compiler/front/check/analysis.h"

#include "sidl/compiler/base/text.h"

#include <string.h>

/* block, cyclic, * and reduce[first] may differ: they are the callee's affair, and its own declaration
 * counts. */
static bool is_same_value(const struct param *a, const struct param *b)
{
    const unsigned flags = SIDL_PARAM_COPY | SIDL_PARAM_PARALLEL;
    return a->mode == b->mode && (a->flags & flags) == (b->flags & flags) && a->reduce == b->reduce &&
           a->type.kind == b->type.kind && a->type.element == b->type.element &&
           a->type.dimen == b->type.dimen && a->type.ordering == b->type.ordering &&
           a->type.symbol == b->type.symbol;
}

static bool do_layouts_agree(const struct param *a, const struct param *b)
{
    if (a->has_damaged_layout || b->has_damaged_layout)
        return true;
    for (int dim = 0; dim < a->type.dimen && dim < MAX_DIMENSIONS; dim++)
        if (agreed_deal(a, dim) != agreed_deal(b, dim))
            return false;
    return true;
}

static bool throws_all_of(const struct method *method, const struct method *other)
{
    FOR_EACH (wanted, other->throws) {
        bool is_thrown = !wanted->symbol || strcmp(wanted->symbol->name, "sidl.RuntimeException") == 0;
        FOR_EACH (thrown, method->throws)
            is_thrown |= thrown->symbol == wanted->symbol;
        if (!is_thrown)
            return false;
    }
    return true;
}

const char *signature_difference(struct arena *arena, const struct method *a, const struct method *b)
{
    if (!is_same_value(&a->result, &b->result))
        return "the result";
    if (a->params.count != b->params.count)
        return "the number of arguments";
    for (size_t i = 0; i < a->params.count; i++)
        if (!is_same_value(a->params.items[i], b->params.items[i]))
            return arena_format(arena, "the argument '%s'", a->params.items[i]->name);
    for (size_t i = 0; i < a->params.count; i++)
        if (!do_layouts_agree(a->params.items[i], b->params.items[i]))
            return arena_format(arena, "where the argument '%s' is ragged, routed or like another",
                                a->params.items[i]->name);
    if (!do_layouts_agree(&a->result, &b->result))
        return "where the result is ragged or like an argument";
    if (a->flags != b->flags)
        return "the modifiers";
    return throws_all_of(a, b) && throws_all_of(b, a) ? NULL : "the thrown types";
}

void check_override(struct analysis *analysis, const struct method *method, const struct method *inherited)
{
    const char *owner = inherited->owner->name;
    const char *difference = signature_difference(analysis->arena, method, inherited);
    if (inherited->is_final)
        complain(analysis, method->place, "'%s' is final in %s, and cannot be overridden", method->name,
                 owner);
    else if ((method->flags | inherited->flags) & SIDL_METHOD_STATIC)
        complain(analysis, method->place,
                 "%s has '%s' too, and a static method neither overrides nor is overridden", owner,
                 method->name);
    else if (method->is_abstract && !inherited->is_abstract)
        complain(analysis, method->place, "'%s' is implemented in %s, and cannot become abstract",
                 method->name, owner);
    else if (difference)
        complain(analysis, method->place, "'%s' overrides the method of %s, but differs in %s", method->name,
                 owner, difference);
    else
        return;
    report_note(analysis->diagnostics, inherited->place, "that method is here");
}

/* Equal for two methods that count as too alike. */
static const char *overload_key(struct arena *arena, const struct method *method)
{
    struct text text = {0};
    text_add(&text, method->short_name);
    FOR_EACH (param, method->params) {
        const struct type *type = &param->type;
        bool is_array = type->kind >= SIDL_KIND_ARRAY;
        text_format(&text, " %d%d%s", param->mode == SIDL_MODE_IN, is_array,
                    type->symbol ? type->symbol->name : kind_word(is_array ? type->element : type->kind));
    }
    const char *key = arena_copy(arena, text.data, text.length);
    text_free(&text);
    return key;
}

static void check_overloads(struct analysis *analysis, const struct symbol *type)
{
    struct arena scratch = {0};
    struct table keys = {0};
    struct table names = {.ignores_case = true};
    FOR_EACH (slot, type->slots) {
        const struct method *method = slot->method;
        const struct method *namesake = table_add(&scratch, &names, method->name, method);
        const struct method *rival = table_add(&scratch, &keys, overload_key(&scratch, method), method);
        struct place place = method->owner == type && !method->is_implied ? method->place : type->place;
        if (namesake && namesake->owner != type)
            complain(analysis, place, "'%s' differs from the inherited '%s' only in case", method->name,
                     namesake->name);
        /* A from clause cannot change the arguments, and alike methods are what it is there to tell apart. */
        else if (rival && !type->has_renames && !type->is_damaged)
            complain(analysis, place,
                     "the overloads '%s' and '%s' are too alike: their arguments must differ", rival->name,
                     method->name);
    }
    arena_free(&scratch);
}

static void check_abstract(struct analysis *analysis, const struct symbol *type)
{
    FOR_EACH (slot, type->slots) {
        if (!slot->method->is_abstract)
            continue;
        if (!type->is_abstract)
            complain(analysis, type->place,
                     "'%s' does not implement '%s' of %s: declare that method, use implements-all, or mark "
                     "the class abstract",
                     type->short_name, slot->method->name, slot->method->owner->name);
        return;
    }
    if (type->is_abstract)
        complain(analysis, type->place, "'%s' is marked abstract, but has no abstract method",
                 type->short_name);
}

void check_slots(struct analysis *analysis, const struct symbol *type)
{
    check_overloads(analysis, type);
    if (type->kind == SYMBOL_CLASS && !type->is_damaged)
        check_abstract(analysis, type);
}
