/* Checks that a peer means by a method, and by the structs and enums in it, what we do. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "sidl/runtime/marshal/description_state.h"
#include "sidl_dynamic.h"

/* Where two things disagree, the functions below say how in `note`. */
static bool types_agree(const struct sidl_type *ours, const struct sidl_type *theirs,
                        struct sidl_buffer *note);

/* One side may have enumerators that the other lacks, as long as no name or value has two meanings. */
static bool enumerator_agrees(const struct sidl_type *ours, uint32_t index, const struct sidl_type *theirs,
                              struct sidl_buffer *note)
{
    const struct sidl_enumerator *own = &ours->enumerators[index];
    const struct sidl_enumerator *same_value = NULL;
    /* Mostly it stands at the same place. */
    for (uint32_t i = 0; i < theirs->enumerator_count; i++) {
        const struct sidl_enumerator *other = &theirs->enumerators[(index + i) % theirs->enumerator_count];
        if (strcmp(own->name, other->name) != 0) {
            same_value = own->value == other->value ? other : same_value;
            continue;
        }
        if (own->value != other->value)
            sidl_buffer_printf(note,
                               "the enumerator '%s' of %s is %" PRId32 " here, and %" PRId32 " on the server",
                               own->name, ours->name, own->value, other->value);
        return own->value == other->value;
    }
    if (same_value)
        sidl_buffer_printf(note, "the value %" PRId32 " of %s is '%s' here, and '%s' on the server",
                           own->value, ours->name, own->name, same_value->name);
    return !same_value;
}

static bool have_one_type(const struct sidl_param *ours, const struct sidl_param *theirs)
{
    return ours->kind == theirs->kind && ours->element == theirs->element && ours->dimen == theirs->dimen &&
           ours->ordering == theirs->ordering &&
           (!ours->type || (theirs->type && strcmp(ours->type->name, theirs->type->name) == 0));
}

static void put_extent(struct sidl_buffer *note, const struct sidl_type *type,
                       const struct sidl_extent *extent)
{
    if (extent->variable < 0)
        sidl_buffer_printf(note, "%" PRId32, extent->offset / extent->divisor);
    else if (extent->scale == 1 && extent->offset == 0 && extent->divisor == 1)
        sidl_buffer_printf(note, "%s", type->fields[extent->variable].name);
    else
        sidl_buffer_printf(note, "(%" PRId32 "*%s%+" PRId32 ")/%" PRId32, extent->scale,
                           type->fields[extent->variable].name, extent->offset, extent->divisor);
}

const char *sidl_kind_word(enum sidl_kind kind)
{
    static const char *const words[] = {"void",  "bool",   "char",  "dcomplex", "double", "fcomplex",
                                        "float", "int",    "long",  "opaque",   "string", "object",
                                        "enum",  "struct", "array", "rarray"};
    return words[kind];
}

void sidl_put_param_type(struct sidl_buffer *to, const struct sidl_param *param)
{
    static const char *const orders[] = {"", ",column-major", ",row-major"};
    const uint8_t kind = param->kind >= SIDL_KIND_ARRAY ? param->element : param->kind;
    const char *word = kind < SIDL_KIND_OBJECT ? sidl_kind_word(kind) : param->type->name;
    if (param->kind < SIDL_KIND_ARRAY)
        sidl_buffer_printf(to, "%s", word);
    else if (param->kind == SIDL_KIND_RARRAY)
        sidl_buffer_printf(to, "rarray<%s,%d>", word, param->dimen);
    else if (param->dimen)
        sidl_buffer_printf(to, "array<%s,%d%s>", word, param->dimen, orders[param->ordering]);
    else
        sidl_buffer_printf(to, "array<>");
}

static void put_field(struct sidl_buffer *note, const struct sidl_type *type, uint32_t index)
{
    if (index >= type->field_count) {
        sidl_buffer_printf(note, "missing");
        return;
    }
    const struct sidl_param *field = &type->fields[index];
    sidl_buffer_printf(note, "'");
    sidl_put_param_type(note, field);
    sidl_buffer_printf(note, " %s", field->name);
    for (int dim = 0; field->extents && dim < field->dimen; dim++) {
        sidl_buffer_printf(note, "%s", dim ? ", " : "(");
        put_extent(note, type, &field->extents[dim]);
    }
    sidl_buffer_printf(note, "%s'", field->extents ? ")" : "");
}

static bool are_one_field(const struct sidl_param *ours, const struct sidl_param *theirs)
{
    return strcmp(ours->name, theirs->name) == 0 && have_one_type(ours, theirs) &&
           (!ours->extents ||
            memcmp(ours->extents, theirs->extents, ours->dimen * sizeof *ours->extents) == 0);
}

static bool field_agrees(const struct sidl_type *ours, uint32_t index, const struct sidl_type *theirs,
                         struct sidl_buffer *note)
{
    if (index < ours->field_count && index < theirs->field_count &&
        are_one_field(&ours->fields[index], &theirs->fields[index]))
        return types_agree(ours->fields[index].type, theirs->fields[index].type, note);
    sidl_buffer_printf(note, "field %" PRIu32 " of %s is ", index + 1, ours->name);
    put_field(note, ours, index);
    sidl_buffer_printf(note, " here, and ");
    put_field(note, theirs, index);
    sidl_buffer_printf(note, " on the server");
    return false;
}

/* For two types of one name, or none. A class or an interface is checked when its own methods are called. */
static bool types_agree(const struct sidl_type *ours, const struct sidl_type *theirs,
                        struct sidl_buffer *note)
{
    if (!ours || ours == theirs)
        return true;
    for (uint32_t i = 0; i < ours->enumerator_count; i++)
        if (!enumerator_agrees(ours, i, theirs, note))
            return false;
    for (uint32_t i = 0; i < ours->field_count || i < theirs->field_count; i++)
        if (!field_agrees(ours, i, theirs, note))
            return false;
    return true;
}

/* For two methods with one signature, in which a name may still be an enum's here and a struct's there. */
static bool values_agree(const struct sidl_method *ours, const struct sidl_method *theirs,
                         struct sidl_buffer *note)
{
    for (size_t i = 0; i <= ours->count; i++) {
        const struct sidl_param *param = &ours->params[i];
        if (ours->count == theirs->count && param->kind == SIDL_KIND_OBJECT &&
            theirs->params[i].kind == param->kind)
            continue;
        if (ours->count != theirs->count || !have_one_type(param, &theirs->params[i]))
            sidl_buffer_printf(note, "%s is another kind of type on the server",
                               param->type ? param->type->name : "it");
        else if (types_agree(param->type, theirs->params[i].type, note))
            continue;
        if (i < ours->count)
            sidl_buffer_printf(note, " (in the argument '%s')", param->name);
        else
            sidl_buffer_printf(note, " (in the result)");
        return false;
    }
    return true;
}

/* Adds a `like`'s position too, since the two sides may give their arguments other names. */
static void put_layout(struct sidl_buffer *note, const struct sidl_method *method, size_t index)
{
    const struct sidl_param *param = &method->params[index];
    sidl_buffer_printf(note, "'");
    sidl_put_param_layout(note, method, param);
    sidl_buffer_printf(note, "'");
    for (int dim = 0; param->layout && dim < param->dimen; dim++) {
        if (param->layout[dim] > SIDL_DEAL_LIKE)
            continue;
        const int64_t target = SIDL_DEAL_LIKE - param->layout[dim];
        sidl_buffer_printf(note, " (%s is argument %" PRId64 ")", method->params[target].name, target + 1);
    }
}

/* Compares ragged, routed and like. Values that differ in more than that are left to the signatures. */
static bool layouts_agree(const struct sidl_method *ours, const struct sidl_method *theirs,
                          struct sidl_buffer *note)
{
    for (size_t i = 0; ours->count == theirs->count && i <= ours->count; i++) {
        const struct sidl_param *param = &ours->params[i];
        if (sidl_layouts_agree(param, &theirs->params[i]) || !have_one_type(param, &theirs->params[i]) ||
            !(param->flags & theirs->params[i].flags & SIDL_PARAM_PARALLEL))
            continue;
        if (i < ours->count)
            sidl_buffer_printf(note, "the argument '%s' is ", param->name);
        else
            sidl_buffer_printf(note, "the result is ");
        put_layout(note, ours, i);
        sidl_buffer_printf(note, " here, and ");
        put_layout(note, theirs, i);
        sidl_buffer_printf(note, " on the server");
        return false;
    }
    return true;
}

static bool signatures_agree(const struct sidl_method *ours, const struct sidl_method *theirs,
                             struct sidl_buffer *note)
{
    if (strcmp(ours->signature, theirs->signature) == 0)
        return true;
    sidl_buffer_printf(note, "here it is '%s', and on the server '%s'", ours->signature, theirs->signature);
    return false;
}

static const struct sidl_method *counterpart(const struct sidl_type *theirs, const struct sidl_method *ours)
{
    const struct sidl_method *method = sidl_type_method(theirs, ours->name);
    /* Ancestors that a from clause tells apart may use one name for two methods. */
    for (uint32_t i = 0;
         method && theirs->ancestor_count > i && strcmp(method->signature, ours->signature) != 0; i++) {
        const struct sidl_method *other = sidl_type_method(theirs->ancestors[i], ours->name);
        method = other && strcmp(other->signature, ours->signature) == 0 ? other : method;
    }
    return method;
}

const struct sidl_method *sidl_description_check(const struct sidl_type *theirs,
                                                 const struct sidl_method *ours, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = counterpart(theirs, ours);
    if (!method) {
        sidl_raise(ex, "sidl.PreViolation",
                   "the server's %s has no method '%s'. Build both sides from the same SIDL.", theirs->name,
                   ours->name);
        return NULL;
    }
    struct sidl_buffer note = {0};
    if (layouts_agree(ours, method, &note) && signatures_agree(ours, method, &note) &&
        values_agree(ours, method, &note))
        return method;
    sidl_raise(ex, "sidl.prmi.MismatchException",
               "%s.%s differs between the two sides: %s. Build both from the same SIDL.", theirs->name,
               ours->name, sidl_buffer_text(&note));
    sidl_buffer_free(&note);
    return NULL;
}

const struct sidl_method *sidl_description_match(const struct sidl_type *theirs,
                                                 const struct sidl_method *ours, sidl_BaseInterface *ex)
{
    _Atomic(struct sidl_match *) *list =
        &((struct sidl_description *)theirs)->matches[(uintptr_t)ours / sizeof *ours % SIDL_MATCH_LISTS];
    for (const struct sidl_match *match = atomic_load(list); match; match = match->next)
        if (match->ours == ours)
            return match->theirs;
    const struct sidl_method *method = sidl_description_check(theirs, ours, ex);
    /* Any other method without a thunk may be freed, and its address be another's later. */
    struct sidl_match *match = method && (ours->thunk || ours == method) ? malloc(sizeof *match) : NULL;
    if (match) {
        *match = (struct sidl_match){ours, method, atomic_load(list)};
        while (!atomic_compare_exchange_weak(list, &match->next, match))
            continue;
    }
    return method;
}
