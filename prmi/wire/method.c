/* Reads the traits of methods, and finds methods by their keys. */
#include "prmi/wire/method.h"

#include "sidl/runtime/rmi/exec.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "sidl/runtime/object/object.h"

/* Whether the value is of that kind, or may hold one. A copied object may hold anything. */
static bool may_hold(const struct sidl_param *param, enum sidl_kind kind, bool is_copied)
{
    is_copied |= param->flags & SIDL_PARAM_COPY;
    if (param->kind == SIDL_KIND_ARRAY && param->element == SIDL_KIND_OBJECT && !is_copied)
        return kind == SIDL_KIND_OBJECT;
    if (param->kind == SIDL_KIND_ARRAY)
        return kind == SIDL_KIND_OPAQUE &&
               (param->element >= SIDL_KIND_OPAQUE || param->element == SIDL_KIND_VOID);
    for (uint32_t i = 0; param->kind == SIDL_KIND_STRUCT && i < param->type->field_count; i++)
        if (may_hold(&param->type->fields[i], kind, is_copied))
            return true;
    return param->kind == SIDL_KIND_OBJECT && is_copied ? kind == SIDL_KIND_OPAQUE : param->kind == kind;
}

static bool may_hold_copies(const struct sidl_param *param, bool is_copied)
{
    is_copied |= param->flags & SIDL_PARAM_COPY;
    for (uint32_t i = 0; param->kind == SIDL_KIND_STRUCT && i < param->type->field_count; i++)
        if (may_hold_copies(&param->type->fields[i], is_copied))
            return true;
    if (param->kind == SIDL_KIND_ARRAY)
        return param->element == SIDL_KIND_VOID || (param->element == SIDL_KIND_OBJECT && is_copied);
    return param->kind == SIDL_KIND_OBJECT && is_copied;
}

struct prmi_traits prmi_traits_of(const struct sidl_method *method)
{
    const struct sidl_rules rules = {.is_collective = method->flags & SIDL_METHOD_COLLECTIVE};
    struct prmi_traits traits = {0};
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        traits.gives |= prmi_moves(param, SIDL_MODE_IN);
        traits.returns |= prmi_moves(param, SIDL_MODE_OUT);
        traits.returns_integers |= prmi_moves(param, SIDL_MODE_OUT) &&
                                   (param->element == SIDL_KIND_INT || param->element == SIDL_KIND_LONG);
        traits.reduces |= param->reduce != SIDL_REDUCE_NONE;
        traits.takes_references |= (param->mode & SIDL_MODE_IN) && may_hold(param, SIDL_KIND_OBJECT, false);
        traits.returns_references |=
            (param->mode & SIDL_MODE_OUT) && may_hold(param, SIDL_KIND_OBJECT, false);
        traits.takes_opaques |= (param->mode & SIDL_MODE_IN) && may_hold(param, SIDL_KIND_OPAQUE, false);
        traits.takes_values |= sidl_is_in_request(method, i, &rules);
        traits.returns_values |= sidl_is_in_reply(param, &rules);
        traits.takes_copies |= (param->mode & SIDL_MODE_IN) && may_hold_copies(param, false);
        traits.returns_copies |= (param->mode & SIDL_MODE_OUT) && may_hold_copies(param, false);
        traits.takes_rarrays |= param->kind == SIDL_KIND_RARRAY && !(param->flags & SIDL_PARAM_PARALLEL);
        traits.takes_parallel_rarrays |=
            param->kind == SIDL_KIND_RARRAY && (param->flags & SIDL_PARAM_PARALLEL);
        traits.compares |= prmi_is_compared(param) && !(method->flags & SIDL_METHOD_RELAXED);
    }
    return traits;
}

uint64_t prmi_method_key(const struct sidl_method *method)
{
    return XXH3_64bits(method->signature, strlen(method->signature));
}

const struct sidl_method *prmi_method_by_key(const struct sidl_type *type, uint64_t key)
{
    const struct sidl_type *owner = NULL;
    for (size_t i = 0; (owner = sidl_type_lineage(type, i)); i++) {
        for (size_t m = 0; m < owner->method_count; m++) {
            if (prmi_method_key(&owner->methods[m]) != key)
                continue;
            /* The declaration that is implemented has the layouts that count. */
            const struct sidl_method *implemented = sidl_type_method(type, owner->methods[m].name);
            return prmi_method_key(implemented) == key ? implemented : &owner->methods[m];
        }
    }
    for (size_t i = 0; i < SIDL_COMMON_COUNT; i++)
        if (prmi_method_key(&sidl_common_methods[i]) == key)
            return &sidl_common_methods[i];
    const struct sidl_method *hooks = sidl_type_method(type, "_set_hooks");
    return prmi_method_key(hooks) == key ? hooks : NULL;
}

const struct prmi_entry *prmi_entry_add(struct prmi_entry **entries, const struct sidl_method *method,
                                        bool is_unchecked)
{
    struct prmi_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (struct prmi_entry){method, prmi_method_key(method), prmi_traits_of(method), is_unchecked,
                                 .next = *entries};
    entry->is_plain = prmi_numbers_of(method, &entry->request, &entry->reply);
    __atomic_store_n(entries, entry, __ATOMIC_RELEASE);
    return entry;
}

void prmi_entries_free(struct prmi_entry *entries)
{
    for (struct prmi_entry *next; entries; entries = next) {
        next = entries->next;
        free(entries);
    }
}
