/* Exceptions that stand in for a class with no implementation in this process.
 *
 * A stand-in has a descriptor made of names, and passes its calls to a built-in exception, its delegate. */
#include <string.h>

#include "sidl/runtime/object/state.h"
#include "sidl_SIDLException.h"

static const struct sidl_type *delegate_class(const char *const names[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_builtin = strncmp(names[i], "sidl.", strlen("sidl.")) == 0;
        const struct sidl_class *class = is_builtin ? sidl_class_by_name(names[i]) : NULL;
        if (class && sidl_type_is(class->type, sidl_SIDLException__type.name))
            return class->type;
    }
    return &sidl_SIDLException__type;
}

/* The parts of a stand-in's one block of memory that are still to be filled. */
struct unfilled {
    struct sidl_type *types;
    const struct sidl_type **ancestors;
    char *text;
};

static struct sidl_type *add_named_type(struct unfilled *unfilled, const char *name)
{
    const struct sidl_type *known = sidl_type_by_name(name);
    struct sidl_type *type = unfilled->types++;
    *type = (struct sidl_type){.name = unfilled->text, .version = known ? known->version : "0"};
    unfilled->text = stpcpy(unfilled->text, name) + 1;
    return type;
}

static void add_ancestor(struct unfilled *unfilled, struct sidl_type *type, const struct sidl_type *ancestor)
{
    if (!sidl_type_is(type, ancestor->name))
        unfilled->ancestors[type->ancestor_count++] = ancestor;
}

static const struct sidl_type *describe(struct unfilled *unfilled, const char *const names[], size_t count,
                                        const struct sidl_type *delegate)
{
    struct sidl_type *type = add_named_type(unfilled, names[0]);
    type->ancestors = unfilled->ancestors;
    for (size_t i = 1; i < count; i++) {
        const struct sidl_type *known = sidl_type_by_name(names[i]);
        add_ancestor(unfilled, type, known ? known : add_named_type(unfilled, names[i]));
    }
    for (uint32_t i = 0; i <= delegate->ancestor_count; i++)
        add_ancestor(unfilled, type, sidl_type_lineage(delegate, i));
    return type;
}

void *sidl_stand_in_create(const char *const names[], size_t count, sidl_BaseInterface *ex)
{
    const struct sidl_type *class = delegate_class(names, count);
    struct sidl_instance *delegate = sidl_create(class, NULL, ex);
    if (!delegate || count == 0)
        return delegate;

    size_t most_ancestors = count + class->ancestor_count;
    size_t size = count * sizeof(struct sidl_type) + most_ancestors * sizeof(struct sidl_type *);
    for (size_t i = 0; i < count; i++)
        size += strlen(names[i]) + 1;
    struct sidl_instance *stand_in = sidl_instance_create(NULL, size);
    if (!stand_in) {
        sidl_release(delegate);
        sidl_raise_memory(ex, "an exception");
        return NULL;
    }
    struct unfilled unfilled = {.types = (struct sidl_type *)(stand_in + 1)};
    unfilled.ancestors = (const struct sidl_type **)(unfilled.types + count);
    unfilled.text = (char *)(unfilled.ancestors + most_ancestors);
    stand_in->type = describe(&unfilled, names, count, class);
    stand_in->delegate = delegate;
    return stand_in;
}
