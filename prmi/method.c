/* Reads the traits of methods, and finds methods by their keys. */
#include "prmi/method.h"

#include <string.h>
#include <xxhash.h>

#include "sidl/runtime/object.h"

static bool may_refer(const struct sidl_param *param)
{
    if (param->kind == SIDL_KIND_ARRAY)
        return param->element == SIDL_KIND_OBJECT || param->element == SIDL_KIND_VOID;
    for (uint32_t i = 0; param->kind == SIDL_KIND_STRUCT && i < param->type->field_count; i++) {
        if (may_refer(&param->type->fields[i]))
            return true;
    }
    return param->kind == SIDL_KIND_OBJECT;
}

struct prmi_traits prmi_traits_of(const struct sidl_method *method)
{
    struct prmi_traits traits = {0};
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        traits.gives |= prmi_moves(param, SIDL_MODE_IN);
        traits.returns |= prmi_moves(param, SIDL_MODE_OUT);
        traits.reduces |= param->reduce != SIDL_REDUCE_NONE;
        traits.takes_references |= (param->mode & SIDL_MODE_IN) && may_refer(param);
        traits.returns_references |= (param->mode & SIDL_MODE_OUT) && may_refer(param);
    }
    return traits;
}

uint64_t prmi_method_key(const char *owner, const char *name)
{
    return XXH3_64bits(name, strlen(name)) << PRMI_KEY_OWNER_BITS |
           XXH3_64bits(owner, strlen(owner)) >> (64 - PRMI_KEY_OWNER_BITS);
}

const struct sidl_method *prmi_method_by_key(const struct sidl_type *type, uint64_t key)
{
    static const char hooks[] = "_set_hooks";
    const struct sidl_method *nearest = NULL;
    const struct sidl_type *owner = NULL;
    for (size_t i = 0; (owner = prmi_lineage(type, i)); i++) {
        for (size_t m = 0; m < owner->method_count; m++) {
            const uint64_t candidate = prmi_method_key(owner->name, owner->methods[m].name);
            if (candidate == key)
                return &owner->methods[m];
            if (!nearest && prmi_same_method(candidate, key))
                nearest = &owner->methods[m];
        }
    }
    return prmi_same_method(prmi_method_key("", hooks), key) ? sidl_type_method(type, hooks) : nearest;
}
