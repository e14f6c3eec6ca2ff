/* Finds the descriptors that are in memory already, so that equal declarations have one between them. */
#include "sidl/compiler/load/loading.h"

#include <string.h>

/* Enums have no names at run time, but the compiled methods point to theirs. */
static void reuse_compiled_enums(struct loading *loading, const struct method *method,
                                 const struct sidl_method *compiled)
{
    for (size_t i = 0; i <= method->params.count; i++) {
        const struct param *param = i < method->params.count ? method->params.items[i] : &method->result;
        if (param->type.symbol && param->type.symbol->kind == SYMBOL_ENUM)
            entry_of(loading, param->type.symbol)->type = compiled->params[i].type;
    }
}

void reuse_compiled_types(struct loading *loading)
{
    FOR_EACH (type, loading->types) {
        const struct sidl_type *compiled = type->is_builtin ? sidl_type_by_name(type->name) : NULL;
        if (!compiled)
            continue;
        entry_of(loading, type)->type = compiled;
        for (size_t i = 0; i < type->methods.count; i++)
            reuse_compiled_enums(loading, type->methods.items[i], &compiled->methods[i]);
    }
    symbol_list others = {0};
    FOR_EACH (type, loading->types)
        if (!entry_of(loading, type)->type)
            LIST_ADD(&loading->scratch, others, type);
    loading->types = others;
}

/* Takes one type's fingerprint, and enters it as a user of the types that it mentions. */
struct survey {
    struct loading *loading;
    struct symbol *type;
    uint64_t hash;
};

static void note_number(struct survey *survey, int64_t number)
{
    survey->hash = text_hash(survey->hash, (const char *)&number, sizeof number);
}

static void note_string(struct survey *survey, const char *string)
{
    survey->hash = text_hash(survey->hash, string, string ? strlen(string) + 1 : 0);
}

static void note_use(struct survey *survey, const struct symbol *used)
{
    note_string(survey, used ? used->name : NULL);
    if (used)
        LIST_ADD(&survey->loading->scratch, entry_of(survey->loading, used)->users, survey->type);
}

static void note_param(struct survey *survey, const struct param *param)
{
    const struct type *type = &param->type;
    const int64_t numbers[] = {type->kind,  type->element, type->dimen,   type->ordering,
                               param->mode, param->flags,  param->reduce, (int64_t)param->primal};
    survey->hash = text_hash(survey->hash, (const char *)numbers, sizeof numbers);
    note_string(survey, param->name);
    note_use(survey, type->symbol);
    for (int dim = 0; type->kind == SIDL_KIND_RARRAY && dim < type->dimen; dim++)
        survey->hash =
            text_hash(survey->hash, (const char *)&type->extents[dim].value, sizeof(struct sidl_extent));
    for (int dim = 0; param->layout && dim < type->dimen; dim++)
        note_number(survey, param->layout[dim]);
}

static void note_members(struct survey *survey, const struct symbol *type)
{
    FOR_EACH (method, type->methods) {
        note_string(survey, method->name);
        note_number(survey, method->flags);
        note_number(survey, method->is_abstract);
        FOR_EACH (param, method->params)
            note_param(survey, param);
        note_param(survey, &method->result);
    }
    FOR_EACH (field, type->fields)
        note_param(survey, field);
    FOR_EACH (enumerator, type->enumerators) {
        note_string(survey, enumerator->name);
        note_number(survey, enumerator->value);
    }
}

static void survey_type(struct loading *loading, struct symbol *type)
{
    struct survey survey = {loading, type, 0};
    note_number(&survey, type->kind);
    note_number(&survey, type->is_abstract);
    note_string(&survey, type->version);
    note_string(&survey, type->ranks);
    note_string(&survey, type->grid);
    FOR_EACH (ancestor, type->ancestors)
        note_use(&survey, ancestor);
    const rename_list renames = symbol_renames(&loading->scratch, type);
    FOR_EACH (rename, renames) {
        note_string(&survey, rename->ancestor->name);
        note_string(&survey, rename->name);
        note_string(&survey, rename->new_name);
    }
    note_members(&survey, type);
    entry_of(loading, type)->fingerprint = survey.hash;
}

/* Room for the comparison with one earlier load. */
struct comparison {
    const struct sidl_type **matches; /* by the symbols' indices */
    const struct symbol **changed;    /* the types whose users have yet to lose their matches */
};

/* A type matches if its fingerprint does, and so do all the types that it mentions, however indirectly. */
static void reuse_load(struct loading *loading, const struct load *load, const struct comparison *room)
{
    for (size_t i = 0; i < load->type_count; i++) {
        const struct symbol *type = model_find(&loading->model, load->types[i].type->name);
        if (type && entry_of(loading, type)->fingerprint == load->types[i].fingerprint)
            room->matches[type->index] = load->types[i].type;
    }
    size_t changed_count = 0;
    FOR_EACH (type, loading->types)
        if (!room->matches[type->index])
            room->changed[changed_count++] = type;
    while (changed_count) {
        const struct entry *changed = entry_of(loading, room->changed[--changed_count]);
        FOR_EACH (user, changed->users) {
            if (room->matches[user->index])
                room->changed[changed_count++] = user;
            room->matches[user->index] = NULL;
        }
    }
    FOR_EACH (type, loading->types) {
        if (room->matches[type->index])
            entry_of(loading, type)->type = room->matches[type->index];
        room->matches[type->index] = NULL;
    }
}

void reuse_loaded_types(struct loading *loading, const struct load *latest)
{
    FOR_EACH (type, loading->types)
        survey_type(loading, type);
    const size_t size = loading->model.symbols.count * sizeof(void *);
    const struct comparison room = {(const struct sidl_type **)arena_alloc(&loading->scratch, size),
                                    (const struct symbol **)arena_alloc(&loading->scratch, size)};
    for (const struct load *load = latest; load; load = load->earlier)
        reuse_load(loading, load, &room);
}
