/* Builds in memory the tables that emit/c/descriptor.c writes as C, and defines the types. */
#include "sidl/compiler/load/loading.h"

#include <string.h>

const char *keep_string(struct loading *loading, const char *string)
{
    return string ? arena_copy(loading->kept, string, strlen(string)) : NULL;
}

/* As in generated code, an empty table is NULL. */
static void *new_table(struct arena *arena, size_t count, size_t size)
{
    return count ? arena_alloc(arena, count * size) : NULL;
}

static const struct sidl_extent *build_extents(struct loading *loading, const struct type *type)
{
    struct sidl_extent *extents = arena_alloc(loading->kept, (size_t)type->dimen * sizeof *extents);
    for (int dim = 0; dim < type->dimen; dim++)
        extents[dim] = type->extents[dim].value;
    return extents;
}

static const int64_t *build_layout(struct loading *loading, const struct param *param)
{
    const size_t size = (size_t)param->type.dimen * sizeof *param->layout;
    return memcpy(arena_alloc(loading->kept, size), param->layout, size);
}

static struct sidl_param build_param(struct loading *loading, const struct param *param)
{
    const struct type *type = &param->type;
    return (struct sidl_param){
        .name = keep_string(loading, param->name),
        .kind = (uint8_t)type->kind,
        .element = (uint8_t)type->element,
        .dimen = (uint8_t)type->dimen,
        .ordering = (uint8_t)type->ordering,
        .mode = (uint8_t)param->mode,
        .flags = (uint8_t)param->flags,
        .reduce = (uint8_t)param->reduce,
        .primal = (uint16_t)param->primal,
        .type = type->symbol ? entry_of(loading, type->symbol)->type : NULL,
        .extents = type->kind == SIDL_KIND_RARRAY ? build_extents(loading, type) : NULL,
        .layout = param->layout ? build_layout(loading, param) : NULL,
    };
}

static struct sidl_method build_method(struct loading *loading, const struct method *method)
{
    const size_t count = method->params.count;
    struct sidl_param *params = arena_alloc(loading->kept, (count + 1) * sizeof *params);
    for (size_t i = 0; i < count; i++)
        params[i] = build_param(loading, method->params.items[i]);
    params[count] = build_param(loading, &method->result);
    return (struct sidl_method){.name = keep_string(loading, method->name),
                                .signature = method_signature(loading->kept, method),
                                .params = params,
                                .count = (uint16_t)count,
                                .flags = (uint16_t)method->flags};
}

static void add_methods(struct loading *loading, struct sidl_type *type, const struct symbol *symbol)
{
    struct sidl_method *methods = new_table(&loading->scratch, symbol->methods.count, sizeof *methods);
    for (size_t i = 0; i < symbol->methods.count; i++)
        methods[i] = build_method(loading, symbol->methods.items[i]);
    type->methods = methods;
    type->method_count = (uint32_t)symbol->methods.count;
}

static void add_ancestors(struct loading *loading, struct sidl_type *type, const struct symbol *symbol)
{
    const struct sidl_type **ancestors =
        (const struct sidl_type **)new_table(loading->kept, symbol->ancestors.count, sizeof(void *));
    for (size_t i = 0; i < symbol->ancestors.count; i++)
        ancestors[i] = entry_of(loading, symbol->ancestors.items[i])->type;
    type->ancestors = ancestors;
    type->ancestor_count = (uint32_t)symbol->ancestors.count;
}

static void add_renames(struct loading *loading, struct sidl_type *type, const struct symbol *symbol)
{
    const rename_list list = symbol_renames(&loading->scratch, symbol);
    struct sidl_rename *renames = new_table(loading->kept, list.count, sizeof *renames);
    for (size_t i = 0; i < list.count; i++)
        renames[i] = (struct sidl_rename){entry_of(loading, list.items[i]->ancestor)->type,
                                          keep_string(loading, list.items[i]->name),
                                          keep_string(loading, list.items[i]->new_name)};
    type->renames = renames;
    type->rename_count = (uint32_t)list.count;
}

static void add_fields(struct loading *loading, struct sidl_type *type, const struct symbol *symbol)
{
    const struct entry *entry = entry_of(loading, symbol);
    struct sidl_param *fields = new_table(loading->kept, symbol->fields.count, sizeof *fields);
    for (size_t i = 0; i < symbol->fields.count; i++) {
        fields[i] = build_param(loading, symbol->fields.items[i]);
        fields[i].offset = entry->offsets[i];
    }
    type->fields = fields;
    type->field_count = (uint32_t)symbol->fields.count;
    type->size = entry->size;
}

static void add_enumerators(struct loading *loading, struct sidl_type *type, const struct symbol *symbol)
{
    const size_t count = symbol->enumerators.count;
    struct sidl_enumerator *enumerators = new_table(loading->kept, count, sizeof *enumerators);
    for (size_t i = 0; i < count; i++)
        enumerators[i] = (struct sidl_enumerator){keep_string(loading, symbol->enumerators.items[i]->name),
                                                  symbol->enumerators.items[i]->value};
    type->enumerators = enumerators;
    type->enumerator_count = (uint32_t)count;
}

static void fill_type(struct loading *loading, struct sidl_type *type, const struct symbol *symbol)
{
    type->name = keep_string(loading, symbol->name);
    type->version = keep_string(loading, symbol->version);
    type->category = symbol->kind;
    type->ranks = keep_string(loading, symbol->ranks);
    type->grid = keep_string(loading, symbol->grid);
    add_ancestors(loading, type, symbol);
    add_methods(loading, type, symbol);
    add_renames(loading, type, symbol);
    add_fields(loading, type, symbol);
    add_enumerators(loading, type, symbol);
}

void build_types(struct loading *loading)
{
    /* Types refer to each other in circles, so all get their addresses first. */
    FOR_EACH (symbol, loading->types) {
        struct entry *entry = entry_of(loading, symbol);
        if (!entry->type)
            entry->type = entry->built = arena_alloc(loading->kept, sizeof *entry->built);
    }
    FOR_EACH (symbol, loading->types)
        if (entry_of(loading, symbol)->built)
            fill_type(loading, entry_of(loading, symbol)->built, symbol);
}

static void define(struct loading *loading, const struct symbol *symbol)
{
    struct sidl_type *type = entry_of(loading, symbol)->built;
    if (!type || type->link || type->category > SIDL_CATEGORY_INTERFACE || *loading->ex)
        return;
    FOR_EACH (ancestor, symbol->ancestors)
        define(loading, ancestor);
    if (!*loading->ex)
        sidl_define_type(type, loading->ex);
}

bool define_types(struct loading *loading)
{
    FOR_EACH (symbol, loading->types)
        define(loading, symbol);
    /* After a failure, a type that was defined may lead to one that was not. */
    FOR_EACH (symbol, loading->types) {
        struct sidl_type *type = entry_of(loading, symbol)->built;
        if (type && !type->link) {
            type->methods = NULL;
            type->method_count = 0;
        }
    }
    FOR_EACH (symbol, loading->types)
        if (!*loading->ex && entry_of(loading, symbol)->type->link)
            sidl_prefer_type(entry_of(loading, symbol)->type);
    return !*loading->ex;
}
