/* Lists the packages and types that a call of sidl_load gives, with their doc comments. */
#include "sidl/compiler/load/loading.h"

#include <string.h>

/* By the symbols' indices. */
static const bool *choose_symbols(struct loading *loading)
{
    const struct sidl_sources *sources = loading->sources;
    const bool wants_builtin = !sources->path_count && !sources->text && !sources->repository_count;
    bool *is_chosen = arena_alloc(&loading->scratch, loading->model.symbols.count * sizeof *is_chosen);
    FOR_EACH (symbol, loading->model.symbols)
        if (symbol->is_builtin ? wants_builtin : symbol->is_input || symbol->is_reached)
            for (const struct symbol *each = symbol; each; each = each->package)
                is_chosen[each->index] = true;
    return is_chosen;
}

static const char *const *member_docs(struct loading *loading, const struct symbol *symbol)
{
    string_list docs = {0};
    FOR_EACH (method, symbol->methods)
        LIST_ADD(&loading->scratch, docs, method_doc(symbol, method));
    FOR_EACH (field, symbol->fields)
        LIST_ADD(&loading->scratch, docs, field->doc);
    FOR_EACH (enumerator, symbol->enumerators)
        LIST_ADD(&loading->scratch, docs, enumerator->doc);
    return docs.items;
}

/* All but its descriptors lasts only as long as the call. */
static struct sidl_declarations draft(struct loading *loading)
{
    const bool *is_chosen = choose_symbols(loading);
    struct sidl_declaration *items =
        arena_alloc(&loading->scratch, loading->model.symbols.count * sizeof *items);
    size_t count = 0;
    FOR_EACH (symbol, loading->model.symbols)
        if (is_chosen[symbol->index])
            items[count++] = (struct sidl_declaration){.name = symbol->name,
                                                       .type = entry_of(loading, symbol)->type,
                                                       .doc = symbol->doc,
                                                       .member_docs = member_docs(loading, symbol),
                                                       .is_abstract = symbol->is_abstract};
    return (struct sidl_declarations){items, count};
}

static size_t member_count(const struct sidl_type *type)
{
    return type ? (size_t)type->method_count + type->field_count + type->enumerator_count : 0;
}

static bool same_doc(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static bool same_declaration(const struct sidl_declaration *one, const struct sidl_declaration *other)
{
    bool same =
        one->type == other->type && strcmp(one->name, other->name) == 0 && same_doc(one->doc, other->doc);
    for (size_t i = 0; same && i < member_count(one->type); i++)
        same = same_doc(one->member_docs[i], other->member_docs[i]);
    return same;
}

static bool same_declarations(struct sidl_declarations one, struct sidl_declarations other)
{
    bool same = one.count == other.count;
    for (size_t i = 0; same && i < one.count; i++)
        same = same_declaration(&one.items[i], &other.items[i]);
    return same;
}

static struct sidl_declaration keep_declaration(struct loading *loading, struct sidl_declaration item)
{
    const size_t count = member_count(item.type);
    const char **docs = (const char **)arena_alloc(loading->kept, count * sizeof *docs);
    for (size_t i = 0; i < count; i++)
        docs[i] = keep_string(loading, item.member_docs[i]);
    item.name = item.type ? item.type->name : keep_string(loading, item.name);
    item.doc = keep_string(loading, item.doc);
    item.member_docs = docs;
    return item;
}

const struct load *list_declarations(struct loading *loading, const struct load *latest)
{
    const struct sidl_declarations drafted = draft(loading);
    for (const struct load *load = latest; load; load = load->earlier)
        if (same_declarations(drafted, load->declarations))
            return load;

    struct sidl_declaration *items = arena_alloc(loading->kept, drafted.count * sizeof *items);
    for (size_t i = 0; i < drafted.count; i++)
        items[i] = keep_declaration(loading, drafted.items[i]);
    struct known_type *types = arena_alloc(loading->kept, loading->types.count * sizeof *types);
    for (size_t i = 0; i < loading->types.count; i++) {
        const struct entry *entry = entry_of(loading, loading->types.items[i]);
        types[i] = (struct known_type){entry->type, entry->fingerprint};
    }
    struct load *load = arena_alloc(loading->kept, sizeof *load);
    *load = (struct load){{items, drafted.count}, types, loading->types.count, latest};
    return load;
}
