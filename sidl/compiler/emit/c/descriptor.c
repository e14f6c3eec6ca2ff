/* Generates the constant tables of sidl_descriptor.h. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "sidl/compiler/emit/c/files.h"

/* "SIDL_MODE_" and "inout" give "SIDL_MODE_INOUT". */
static const char *constant(struct writer *writer, const char *prefix, const char *word)
{
    char *name = spell(writer, "%s%s", prefix, word);
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

static const char *kind_constant(struct writer *writer, enum sidl_kind kind)
{
    static const char *const words[] = {"object", "enum", "struct", "array", "rarray"};
    return constant(writer, "SIDL_KIND_",
                    kind < SIDL_KIND_OBJECT ? kind_word(kind) : words[kind - SIDL_KIND_OBJECT]);
}

/* `flags` is "0" at first. */
static const char *with_flag(struct writer *writer, const char *flags, const char *prefix, const char *word)
{
    const char *flag = constant(writer, prefix, word);
    return strcmp(flags, "0") == 0 ? flag : spell(writer, "%s | %s", flags, flag);
}

static const char *param_flags(struct writer *writer, const struct param *param)
{
    static const char *const bits[] = {"copy", "parallel", "extent", "tangent", "first"};
    const char *flags = "0";
    for (unsigned bit = 0; bit < sizeof bits / sizeof *bits; bit++)
        if (param->flags & 1U << bit)
            flags = with_flag(writer, flags, "SIDL_PARAM_", bits[bit]);
    return flags;
}

static const char *method_flags(struct writer *writer, const struct method *method)
{
    const char *flags = "0";
    for (const struct modifier *modifier = method_modifiers; modifier->word; modifier++)
        if (method->flags & modifier->flag)
            flags = with_flag(writer, flags, "SIDL_METHOD_", modifier->word);
    return flags;
}

static const char *quoted(struct writer *writer, const char *string)
{
    struct text text = {0};
    text_add_quoted(&text, string);
    const char *literal = arena_copy(writer->arena, text.data, text.length);
    text_free(&text);
    return literal;
}

static const char *deal_constant(struct writer *writer, int64_t deal)
{
    if (deal > 0)
        return spell(writer, "%" PRId64, deal);
    if (deal <= SIDL_DEAL_LIKE)
        return spell(writer, "SIDL_DEAL_LIKE - %" PRId64, SIDL_DEAL_LIKE - deal);
    return constant(writer, "SIDL_DEAL_", deal == SIDL_DEAL_WHOLE ? "whole" : deal_word(deal));
}

/* The extents and the layout that a parameter's entry points to. `table` names the table that it is in. */
static void put_dimension_tables(struct writer *writer, const char *table, size_t index,
                                 const struct param *param)
{
    string_list extents = {0};
    string_list layout = {0};
    for (int dim = 0; param->type.kind == SIDL_KIND_RARRAY && dim < param->type.dimen; dim++) {
        const struct sidl_extent *extent = &param->type.extents[dim].value;
        add_item(writer, &extents,
                 spell(writer, "{%" PRId32 ", %" PRId32 ", %" PRId32 ", %" PRId32 "}", extent->variable,
                       extent->scale, extent->offset, extent->divisor));
    }
    for (int dim = 0; param->layout && dim < param->type.dimen; dim++)
        add_item(writer, &layout, deal_constant(writer, param->layout[dim]));
    if (extents.count)
        put_list(writer, spell(writer, "static const struct sidl_extent %s__extents%zu[] = {", table, index),
                 extents, "};\n");
    if (layout.count)
        put_list(writer, spell(writer, "static const int64_t %s__layout%zu[] = {", table, index), layout,
                 "};\n");
}

static void add_type_members(struct writer *writer, string_list *members, const struct type *type)
{
    add_item(writer, members, spell(writer, ".kind = %s", kind_constant(writer, type->kind)));
    if (type->kind >= SIDL_KIND_ARRAY && type->element != SIDL_KIND_VOID) {
        add_item(writer, members, spell(writer, ".element = %s", kind_constant(writer, type->element)));
        add_item(writer, members, spell(writer, ".dimen = %d", type->dimen));
    }
    if (type->ordering != ORDERING_ANY)
        add_item(writer, members, spell(writer, ".ordering = %s", ordering_constant(type->ordering)));
    if (type->symbol)
        add_item(writer, members, spell(writer, ".type = &%s__type", type->symbol->c_name));
}

static void put_param(struct writer *writer, const char *table, size_t index, const struct param *param)
{
    string_list members = {0};
    add_item(writer, &members, spell(writer, ".name = \"%s\"", param->name));
    add_item(writer, &members,
             spell(writer, ".mode = %s", constant(writer, "SIDL_MODE_", mode_word(param->mode))));
    add_type_members(writer, &members, &param->type);
    if (param->flags)
        add_item(writer, &members, spell(writer, ".flags = %s", param_flags(writer, param)));
    if (param->reduce != SIDL_REDUCE_NONE)
        add_item(writer, &members,
                 spell(writer, ".reduce = %s", constant(writer, "SIDL_REDUCE_", reduce_word(param->reduce))));
    if (param->flags & SIDL_PARAM_TANGENT)
        add_item(writer, &members, spell(writer, ".primal = %zu", param->primal));
    if (param->type.kind == SIDL_KIND_RARRAY)
        add_item(writer, &members, spell(writer, ".extents = %s__extents%zu", table, index));
    if (param->layout)
        add_item(writer, &members, spell(writer, ".layout = %s__layout%zu", table, index));
    if (writer->symbol->kind == SYMBOL_STRUCT)
        add_item(writer, &members,
                 spell(writer, ".offset = offsetof(struct %s__data, %s)", writer->name,
                       parameter_name(writer, &(struct function){.has_users_names = true}, param)));
    put_list(writer, "    {", members, "},\n");
}

/* `result` is NULL for the fields of a struct. */
static void put_params(struct writer *writer, const char *table, param_list params,
                       const struct param *result)
{
    put(writer, "\n");
    for (size_t i = 0; i < params.count; i++)
        put_dimension_tables(writer, table, i, params.items[i]);
    if (result)
        put_dimension_tables(writer, table, params.count, result);
    put(writer, "static const struct sidl_param %s[] = {\n", table);
    for (size_t i = 0; i < params.count; i++)
        put_param(writer, table, i, params.items[i]);
    if (result)
        put_param(writer, table, params.count, result);
    put(writer, "};\n");
}

void put_method_descriptors(struct writer *writer)
{
    FOR_EACH (method, writer->symbol->methods)
        put_params(writer, spell(writer, "%s__params_%s", writer->name, method->name), method->params,
                   &method->result);
    put(writer, "\nstatic const struct sidl_method %s__methods[] = {\n", writer->name);
    FOR_EACH (method, writer->symbol->methods) {
        string_list members = {0};
        add_item(writer, &members, quoted(writer, method->name));
        add_item(writer, &members, quoted(writer, method_signature(writer->arena, method)));
        add_item(writer, &members, spell(writer, "%s__params_%s", writer->name, method->name));
        add_item(writer, &members, spell(writer, "%s__thunk_%s", writer->name, method->name));
        add_item(writer, &members, spell(writer, "%zu", method->params.count));
        add_item(writer, &members, method_flags(writer, method));
        put_list(writer, "    {", members, "},\n");
    }
    put(writer, "};\n");
}

/* Puts the table of the ancestors' methods that the type answers under another name, and counts them. */
static size_t put_renames(struct writer *writer)
{
    rename_list renames = symbol_renames(writer->arena, writer->symbol);
    if (!renames.count)
        return 0;
    put(writer, "static const struct sidl_rename %s__renames[] = {\n", writer->name);
    FOR_EACH (rename, renames)
        put(writer, "    {&%s__type, \"%s\", \"%s\"},\n", rename->ancestor->c_name, rename->name,
            rename->new_name);
    put(writer, "};\n");
    return renames.count;
}

static void put_tables(struct writer *writer, size_t *rename_count)
{
    const struct symbol *type = writer->symbol;
    if (type->fields.count)
        put_params(writer, spell(writer, "%s__fields", writer->name), type->fields, NULL);
    put(writer, "\n");
    if (type->enumerators.count) {
        put(writer, "static const struct sidl_enumerator %s__enumerators[] = {\n", writer->name);
        FOR_EACH (enumerator, type->enumerators)
            put(writer, "    {\"%s\", %s_%s},\n", enumerator->name, writer->name, enumerator->name);
        put(writer, "};\n");
    }
    if (type->ancestors.count) {
        put(writer, "static const struct sidl_type *const %s__ancestors[] = {\n", writer->name);
        FOR_EACH (ancestor, type->ancestors)
            put(writer, "    &%s__type,\n", ancestor->c_name);
        put(writer, "};\n");
    }
    *rename_count = put_renames(writer);
}

/* The two members for a table of such things, unless there are none. */
static void put_table_members(struct writer *writer, const char *thing, size_t count)
{
    if (count)
        put(writer, "    .%ss = %s__%ss,\n    .%s_count = %zu,\n", thing, writer->name, thing, thing, count);
}

void put_type_descriptor(struct writer *writer)
{
    const struct symbol *type = writer->symbol;
    size_t rename_count = 0;
    put_tables(writer, &rename_count);
    put(writer, "const struct sidl_type %s__type = {\n    .name = \"%s\",\n    .version = %s,\n",
        writer->name, type->name, quoted(writer, type->version));
    put(writer, "    .category = %s,\n", constant(writer, "SIDL_CATEGORY_", symbol_kind_word(type->kind)));
    put_table_members(writer, "ancestor", type->ancestors.count);
    put_table_members(writer, "method", type->methods.count);
    put_table_members(writer, "rename", rename_count);
    put_table_members(writer, "field", type->fields.count);
    put_table_members(writer, "enumerator", type->enumerators.count);
    if (type->ranks)
        put(writer, "    .ranks = %s,\n", quoted(writer, type->ranks));
    if (type->grid)
        put(writer, "    .grid = %s,\n", quoted(writer, type->grid));
    if (type->kind == SYMBOL_STRUCT)
        put(writer, "    .size = sizeof(struct %s__data),\n", writer->name);
    if (type->kind == SYMBOL_CLASS || type->kind == SYMBOL_INTERFACE)
        put(writer, "    .link = &%s__link,\n", writer->name);
    put(writer, "};\n");
}
