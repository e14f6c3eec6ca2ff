/* What collective calls need to know of a method's descriptor. */
#ifndef PRMI_WIRE_METHOD_H
#define PRMI_WIRE_METHOD_H

#include <stdbool.h>

#include "prmi/wire/numbers.h"
#include "sidl/runtime/marshal/marshal.h"

struct prmi_traits {
    bool gives, returns;   /* parallel arrays go to the callee; come back */
    bool returns_integers; /* among those */
    bool reduces;
    bool takes_references, returns_references;
    bool takes_opaques;                         /* or may do so */
    bool takes_values, returns_values;          /* besides parallel and reduced ones */
    bool takes_copies, returns_copies;          /* or may do so: unpacking them runs user code */
    bool takes_rarrays, takes_parallel_rarrays; /* the first are not parallel */
    bool compares;                              /* its results must be the same on all callee ranks */
};

struct prmi_traits prmi_traits_of(const struct sidl_method *method);

static inline bool prmi_has_plans(const struct prmi_traits *traits)
{
    return traits->gives || traits->returns;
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

/* True for a result that all callee ranks must agree on, but for the references and opaques within it. */
static inline bool prmi_is_compared(const struct sidl_param *param)
{
    const unsigned kind = param->kind == SIDL_KIND_ARRAY ? param->element : param->kind;
    return sidl_is_in_reply(param, &(struct sidl_rules){.is_collective = true}) &&
           !(param->flags & SIDL_PARAM_FIRST) && kind != SIDL_KIND_OBJECT && kind != SIDL_KIND_OPAQUE;
}

/* The parameter whose layout parameter `index` has. */
static inline size_t prmi_primal(const struct sidl_method *method, size_t index)
{
    return method->params[index].flags & SIDL_PARAM_TANGENT ? method->params[index].primal : index;
}

/* Names a method on the wire, by its signature. */
uint64_t prmi_method_key(const struct sidl_method *method);
/* The method with that key, or NULL. */
const struct sidl_method *prmi_method_by_key(const struct sidl_type *type, uint64_t key);

/* What a proxy or a session remembers of a method that it has met. */
struct prmi_entry {
    const struct sidl_method *method;
    uint64_t key;
    struct prmi_traits traits;
    bool is_unchecked; /* the proxy has not seen the callee's description, so the callee compares the two */
    bool is_plain;     /* as numbers.h has it */
    struct prmi_entry *next;
    struct prmi_numbers request, reply; /* of a plain one */
};

/* NULL if there is none. Needs no lock. */
static inline const struct prmi_entry *prmi_entry_find(struct prmi_entry *const *entries,
                                                       const struct sidl_method *method, bool is_unchecked)
{
    const struct prmi_entry *entry = __atomic_load_n(entries, __ATOMIC_ACQUIRE);
    while (entry && (entry->method != method || entry->is_unchecked != is_unchecked))
        entry = entry->next;
    return entry;
}

/* NULL if memory ran out. */
const struct prmi_entry *prmi_entry_add(struct prmi_entry **entries, const struct sidl_method *method,
                                        bool is_unchecked);
void prmi_entries_free(struct prmi_entry *entries);

#endif
