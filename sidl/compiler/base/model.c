/* Questions about the model, and its spelling as SIDL. */
#include "sidl/compiler/base/model.h"

#include "sidl/compiler/base/text.h"

#include <inttypes.h>
#include <string.h>

struct symbol *model_find(const struct model *model, const char *name)
{
    return table_find(&model->by_name, name);
}

bool symbol_is_a(const struct symbol *type, const char *name)
{
    FOR_EACH (ancestor, type->ancestors)
        if (strcmp(ancestor->name, name) == 0)
            return true;
    return strcmp(type->name, name) == 0;
}

struct slot *symbol_find_slot(const struct symbol *type, const char *name)
{
    return table_find(&type->slots_by_name, name);
}

static bool answers_for(const struct slot *slot, const struct method *declaration)
{
    FOR_EACH (origin, slot->origins)
        if (origin == declaration)
            return true;
    return false;
}

const struct slot *symbol_dispatch(const struct symbol *type, const struct slot *of_ancestor)
{
    const struct slot *namesake = symbol_find_slot(type, of_ancestor->method->name);
    FOR_EACH (origin, of_ancestor->origins)
        if (namesake && answers_for(namesake, origin))
            return namesake;
    /* The latest origin tells most: an earlier one may have been renamed in several ways. */
    for (size_t i = of_ancestor->origins.count; i-- > 0;)
        FOR_EACH (slot, type->slots)
            if (answers_for(slot, of_ancestor->origins.items[i]))
                return slot;
    return NULL;
}

rename_list symbol_renames(struct arena *arena, const struct symbol *type)
{
    rename_list renames = {0};
    FOR_EACH (ancestor, type->ancestors) {
        FOR_EACH (method, ancestor->methods) {
            const struct slot *answer = symbol_dispatch(type, symbol_find_slot(ancestor, method->name));
            if (!answer || strcmp(answer->method->name, method->name) == 0)
                continue;
            struct renamed_method *rename = arena_alloc(arena, sizeof *rename);
            *rename = (struct renamed_method){ancestor, method->name, answer->method->name};
            LIST_ADD(arena, renames, rename);
        }
    }
    return renames;
}

const char *method_doc(const struct symbol *type, const struct method *method)
{
    if (method->doc)
        return method->doc;
    const struct slot *slot = symbol_find_slot(type, method->name);
    return slot && slot->origins.count ? slot->origins.items[0]->doc : NULL;
}

long long inline_length(const struct type *rarray)
{
    long long length = 1;
    for (int dim = 0; dim < rarray->dimen; dim++) {
        const struct sidl_extent *extent = &rarray->extents[dim].value;
        if (extent->variable >= 0)
            return 0;
        if (__builtin_mul_overflow(length, extent->offset, &length))
            length = INT64_MAX;
    }
    return length > 0 ? length : 1; /* C has no empty arrays */
}

bool symbol_has_method_with(const struct symbol *type, unsigned flags)
{
    FOR_EACH (slot, type->slots)
        if (slot->method->flags & flags)
            return true;
    return false;
}

const char *reduction_of(const struct param *param)
{
    if (param->flags & SIDL_PARAM_FIRST)
        return "first";
    return param->reduce ? reduce_word(param->reduce) : NULL;
}

int64_t agreed_deal(const struct param *param, int dim)
{
    bool is_agreed = dim < param->layout_count && param->layout[dim] <= SIDL_DEAL_RAGGED;
    return is_agreed ? param->layout[dim] : SIDL_DEAL_WHOLE;
}

const char *symbol_kind_word(enum symbol_kind kind)
{
    static const char *const words[] = {"class", "interface", "enum", "struct", "package"};
    return words[kind];
}

const char *type_spelling(struct arena *arena, const struct type *type)
{
    const char *name = type->symbol ? type->symbol->name : type->name;
    if (type->kind == SIDL_KIND_RARRAY)
        return arena_format(arena, "rarray<%s,%d>", name ? name : kind_word(type->element), type->dimen);
    if (type->kind != SIDL_KIND_ARRAY)
        return name ? name : kind_word(type->kind);
    if (type->element == SIDL_KIND_VOID)
        return "array<>";
    return arena_format(arena, "array<%s,%d%s>", name ? name : kind_word(type->element), type->dimen,
                        ordering_suffix(type->ordering));
}

static void add_parallel(struct text *text, const struct param *param)
{
    bool has_agreed = false;
    for (int dim = 0; dim < param->layout_count; dim++)
        has_agreed |= agreed_deal(param, dim) != SIDL_DEAL_WHOLE;
    text_add(text, "parallel");
    for (int dim = 0; has_agreed && dim < param->layout_count; dim++) {
        int64_t deal = agreed_deal(param, dim);
        text_format(text, "%s%s", dim ? ", " : "[", deal == SIDL_DEAL_WHOLE ? "_" : deal_word(deal));
        if (deal <= SIDL_DEAL_LIKE)
            text_format(text, " #%" PRId64, SIDL_DEAL_LIKE - deal + 1);
    }
    text_add(text, has_agreed ? "] " : " ");
}

static void add_qualified_type(struct arena *arena, struct text *text, const struct param *param)
{
    if (param->flags & SIDL_PARAM_PARALLEL)
        add_parallel(text, param);
    if (param->reduce)
        text_format(text, "reduce[%s] ", reduce_word(param->reduce));
    text_add(text, type_spelling(arena, &param->type));
}

const char *method_signature(struct arena *arena, const struct method *method)
{
    struct text text = {0};
    text_add(&text, modifier_words(method->flags).text);
    if (method->result.flags & SIDL_PARAM_COPY)
        text_add(&text, "copy ");
    add_qualified_type(arena, &text, &method->result);
    text_format(&text, " %s(", method->name);
    for (size_t i = 0; i < method->params.count; i++) {
        const struct param *param = method->params.items[i];
        text_format(&text, "%s%s%s ", i ? ", " : "", param->flags & SIDL_PARAM_COPY ? "copy " : "",
                    mode_word(param->mode));
        add_qualified_type(arena, &text, param);
    }
    text_add(&text, ")");
    const char *signature = arena_copy(arena, text.data, text.length);
    text_free(&text);
    return signature;
}
