/* What collective calls need to know of a method's descriptor. */
#ifndef PRMI_METHOD_H
#define PRMI_METHOD_H

#include <stdbool.h>

#include "sidl_descriptor.h"

struct prmi_traits {
    bool gives, returns; /* parallel arrays go to the callee; come back */
    bool reduces;
    bool takes_references, returns_references;
};

struct prmi_traits prmi_traits_of(const struct sidl_method *method);

static inline bool prmi_has_plans(struct prmi_traits traits)
{
    return traits.gives || traits.returns;
}

/* True for a parallel parameter that moves in one of these directions. */
static inline bool prmi_moves(const struct sidl_param *param, enum sidl_mode mode)
{
    return (param->flags & SIDL_PARAM_PARALLEL) && (param->mode & mode);
}

/* The same, but false for a tangent, which has no layout of its own. */
static inline bool prmi_is_laid_out(const struct sidl_param *param, enum sidl_mode mode)
{
    return prmi_moves(param, mode) && !(param->flags & SIDL_PARAM_TANGENT);
}

/* The parameter whose layout parameter `index` has. */
static inline size_t prmi_primal(const struct sidl_method *method, size_t index)
{
    return method->params[index].flags & SIDL_PARAM_TANGENT ? method->params[index].primal : index;
}

/* The enum sidl_array_type of a parallel parameter's elements. */
static inline int32_t prmi_element_type(const struct sidl_param *param)
{
    return param->element == SIDL_KIND_ENUM ? SIDL_KIND_LONG : param->element;
}

/* Type number `index` of a type and its ancestors, nearest first; NULL after the last. */
static inline const struct sidl_type *prmi_lineage(const struct sidl_type *type, size_t index)
{
    if (index > type->ancestor_count)
        return NULL;
    return index ? type->ancestors[index - 1] : type;
}

/* Names a method on the wire: by its name and, in the low bits, by the type that declares it. */
enum { PRMI_KEY_OWNER_BITS = 16 };
uint64_t prmi_method_key(const char *owner, const char *name);

static inline bool prmi_same_method(uint64_t key, uint64_t other)
{
    return key >> PRMI_KEY_OWNER_BITS == other >> PRMI_KEY_OWNER_BITS;
}

/* The method with that key, else the nearest of that name, else NULL. */
const struct sidl_method *prmi_method_by_key(const struct sidl_type *type, uint64_t key);

#endif
