/* Chooses Fortran's names, and refuses those that cannot be. */
#include "sidl/compiler/emit/fortran/names.h"

#include <string.h>

const char *type_name(struct fortran *fortran, const struct symbol *type)
{
    return words(fortran, "%s_t", type->c_name);
}

const char *descriptor_name(struct fortran *fortran, const struct symbol *type)
{
    return words(fortran, "%s__type", type->c_name);
}

/* After a from clause, a name may mean another method than in the interface that it came from. */
const struct symbol *base_of(const struct symbol *type)
{
    if (type->parent)
        return type->parent;
    if (!type->has_renames)
        return type->interfaces.count ? type->interfaces.items[0] : NULL;
    FOR_EACH (ancestor, type->ancestors)
        if (!ancestor->ancestors.count)
            return ancestor;
    return NULL;
}

static bool is_listed(const char *list, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = list; (at = strcasestr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* What generated procedures mention. */
static bool is_glue(const char *name)
{
    return strncasecmp(name, "sidl_", strlen("sidl_")) == 0 ||
           is_listed(" allocated bounds_ c_double c_double_complex c_f_pointer c_float c_float_complex "
                     "c_funloc c_int32_t "
                     "c_int64_t c_loc c_null_ptr c_ptr call_ ibset lbound prmi_throw self ",
                     name);
}

static bool is_library_name(const char *name)
{
    return is_glue(name) || strncasecmp(name, "prmi_", strlen("prmi_")) == 0 ||
           is_listed(" cast connect connectNamed connectParallel createParallel createRemote iso_c_binding "
                     "iso_fortran_env mpi mpi_f08 new prmi set_hooks setObjectArrayPart setProxyArrayPart "
                     "sidl sidlx ",
                     name);
}

void check_length(struct fortran *fortran, const char *name, struct place place)
{
    if (strlen(name) > LONGEST_FORTRAN_NAME)
        refuse(fortran, place,
               words(fortran, "the Fortran name '%s' has %zu characters, and the limit is %d", name,
                     strlen(name), LONGEST_FORTRAN_NAME));
}

void claim(struct fortran *fortran, struct table *scope, const char *name, const struct place *place)
{
    struct output *output = fortran->writer.output;
    check_length(fortran, name, *place);
    scope->ignores_case = true;
    const struct place *earlier =
        table_add(output->arena, scope, arena_format(output->arena, "%s", name), place);
    if (!earlier)
        return;
    const size_t errors = output->diagnostics->errors;
    refuse(fortran, *place,
           words(fortran, "the Fortran name '%s' is taken%s; Fortran ignores case", name,
                 earlier->source ? "" : " by prmi"));
    if (earlier->source && output->diagnostics->errors > errors)
        report_note(output->diagnostics, *earlier, "this has it already");
}

static void claim_global(struct fortran *fortran, const struct symbol *owner, const char *name,
                         const struct place *place)
{
    if (!owner->is_builtin && is_library_name(name))
        refuse(fortran, *place,
               words(fortran, "the Fortran name '%s' belongs to prmi, MPI or the language", name));
    else
        claim(fortran, &fortran->globals, name, place);
}

void claim_globals(struct fortran *fortran, const struct symbol *symbol)
{
    struct diagnostics *diagnostics = fortran->writer.output->diagnostics;
    const size_t errors = diagnostics->errors;
    const char *const endings[] = {
        symbol->kind == SYMBOL_PACKAGE ? "" : "_t", "__type", "_impl_t", "_Impl", "_fSkel", "_data"};
    const bool is_served = symbol->kind == SYMBOL_CLASS && symbol->is_selected &&
                           fortran->writer.output->target->action == ACTION_SERVER;
    const size_t count = is_served                          ? sizeof endings / sizeof *endings
                         : symbol->kind <= SYMBOL_INTERFACE ? 2
                                                            : symbol->kind != SYMBOL_ENUM;
    for (size_t i = 0; i < count && diagnostics->errors == errors; i++)
        claim_global(fortran, symbol, words(fortran, "%s%s", symbol->c_name, endings[i]), &symbol->place);
    FOR_EACH (enumerator, symbol->enumerators)
        claim_global(fortran, symbol, words(fortran, "%s_%s", symbol->c_name, enumerator->name),
                     &enumerator->place);
}

const char *private_name(struct fortran *fortran, const char *wanted)
{
    static const struct place nowhere;
    struct arena *arena = fortran->writer.output->arena;
    const char *name = arena_format(arena, "%.*s", LONGEST_FORTRAN_NAME, wanted);
    while (table_add(arena, &fortran->globals, name, &nowhere))
        name = arena_format(arena, "%.50s_%zu", wanted, ++fortran->private_names);
    return name;
}

/* A local name may hide any of a module's but the types, descriptors and Impl modules, which the procedure
 * may need. */
static bool hides_needed(const struct fortran *fortran, const char *name)
{
    const char *ending = strrchr(name, '_');
    return is_glue(name) ||
           (ending && is_listed(" _Impl _t _type ", ending) && table_find(&fortran->globals, name));
}

static const char *free_name(struct fortran *fortran, struct table *scope, const char *wanted)
{
    const char *name = wanted + strspn(wanted, "_");
    if (hides_needed(fortran, name))
        name = words(fortran, "%s_", name);
    while (table_add(fortran->writer.arena, scope, name, name))
        name = words(fortran, "%s_", name);
    return name;
}

struct locals locals_of(struct fortran *fortran, const struct method *method, const char *procedure)
{
    struct arena *arena = fortran->writer.arena;
    const size_t count = method->params.count;
    struct locals locals = {.names = arena_alloc(arena, (count + 1) * sizeof(char *)),
                            .lowers = arena_alloc(arena, (count + 1) * sizeof(char *))};
    struct table scope = {.ignores_case = true};
    const char *const taken[] = {procedure, "call_", "bounds_"};
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        table_add(arena, &scope, taken[i], taken[i]);
    for (size_t i = 0; i <= count; i++) {
        const struct param *param = i < count ? method->params.items[i] : &method->result;
        locals.names[i] = free_name(fortran, &scope, param->name);
        check_length(fortran, locals.names[i], param->place);
    }
    for (size_t i = 0; i <= count; i++) {
        const struct param *param = i < count ? method->params.items[i] : &method->result;
        if (param->type.kind != SIDL_KIND_ARRAY || strlen(locals.names[i]) > LONGEST_FORTRAN_NAME)
            continue;
        locals.lowers[i] = free_name(fortran, &scope, words(fortran, "%s_lower", locals.names[i]));
        check_length(fortran, locals.lowers[i], param->place);
    }
    locals.exception = free_name(fortran, &scope, "exception");
    locals.ticket = free_name(fortran, &scope, "ticket");
    return locals;
}
