/* Writes a type's descriptors as bytes. */
#include "sidl/runtime/marshal/description.h"
#include "sidl_dynamic.h"

/* The types to write: a struct after those that it holds, and the described type last. */
struct catalogue {
    const struct sidl_type *described;
    struct sidl_buffer types;
};

static uint32_t count_of(const struct catalogue *catalogue)
{
    return (uint32_t)(catalogue->types.size / sizeof(void *));
}

static const struct sidl_type *type_at(const struct catalogue *catalogue, uint32_t index)
{
    return ((const struct sidl_type *const *)(const void *)catalogue->types.data)[index];
}

/* The count if it is not there. */
static uint32_t index_of(const struct catalogue *catalogue, const struct sidl_type *type)
{
    uint32_t index = 0;
    while (index < count_of(catalogue) && strcmp(type_at(catalogue, index)->name, type->name) != 0)
        index++;
    return index;
}

static void add(struct catalogue *catalogue, const struct sidl_type *type)
{
    if (!type || strcmp(type->name, catalogue->described->name) == 0 ||
        index_of(catalogue, type) < count_of(catalogue))
        return;
    for (uint32_t i = 0; i < type->field_count; i++)
        add(catalogue, type->fields[i].type);
    sidl_put(&catalogue->types, (const void *)&type, sizeof type);
}

static void add_uses(struct catalogue *catalogue, const struct sidl_type *type)
{
    add(catalogue, type);
    for (uint32_t i = 0; i < type->method_count; i++)
        for (size_t j = 0; j <= type->methods[i].count; j++)
            add(catalogue, type->methods[i].params[j].type);
}

static void put_params(const struct catalogue *catalogue, const struct sidl_param *params, size_t count,
                       struct sidl_buffer *to)
{
    for (const struct sidl_param *param = params; count-- > 0; param++) {
        sidl_put_text(to, param->name);
        const uint8_t codes[] = {param->kind, param->element, param->dimen,  param->ordering,
                                 param->mode, param->flags,   param->reduce, param->layout != NULL};
        sidl_put(to, codes, sizeof codes);
        sidl_put_u32(to, param->primal);
        sidl_put_u32(to, param->offset);
        sidl_put_u32(to, param->type ? index_of(catalogue, param->type) : UINT32_MAX);
        if (param->kind == SIDL_KIND_RARRAY)
            sidl_put(to, param->extents, param->dimen * sizeof *param->extents);
        if (param->layout)
            sidl_put(to, param->layout, param->dimen * sizeof *param->layout);
    }
}

static void put_type(const struct catalogue *catalogue, const struct sidl_type *type, struct sidl_buffer *to)
{
    const char *const texts[] = {type->name, type->version, type->ranks, type->grid};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        sidl_put_text(to, texts[i] ? texts[i] : "");
    sidl_put_u32(to, type->category);
    sidl_put_u32(to, type->size);
    sidl_put_u32(to, type->field_count);
    put_params(catalogue, type->fields, type->field_count, to);
    sidl_put_u32(to, type->enumerator_count);
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        sidl_put_text(to, type->enumerators[i].name);
        sidl_put_u32(to, (uint32_t)type->enumerators[i].value);
    }
    const uint32_t method_count = sidl_type_is(catalogue->described, type->name) ? type->method_count : 0;
    sidl_put_u32(to, method_count);
    for (const struct sidl_method *method = type->methods;
         method_count && method < type->methods + method_count; method++) {
        sidl_put_text(to, method->name);
        sidl_put_text(to, method->signature);
        sidl_put_u32(to, method->flags);
        sidl_put_u32(to, method->count + 1U);
        put_params(catalogue, method->params, method->count + 1U, to);
    }
}

void sidl_description_encode(const struct sidl_type *type, struct sidl_buffer *to)
{
    struct catalogue catalogue = {.described = type};
    for (uint32_t i = 0; i < type->ancestor_count; i++)
        add_uses(&catalogue, type->ancestors[i]);
    add_uses(&catalogue, type);
    sidl_put(&catalogue.types, (const void *)&type, sizeof type);
    to->failed |= catalogue.types.failed;
    sidl_put_u32(to, count_of(&catalogue));
    for (uint32_t i = 0; i < count_of(&catalogue); i++)
        put_type(&catalogue, type_at(&catalogue, i), to);
    sidl_put_u32(to, type->ancestor_count);
    for (uint32_t i = 0; i < type->ancestor_count; i++)
        sidl_put_u32(to, index_of(&catalogue, type->ancestors[i]));
    sidl_buffer_free(&catalogue.types);
}
