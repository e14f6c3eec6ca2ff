/* Works out the sizes and offsets that a C compiler gives the structs of generated headers. */
#include "sidl/compiler/load/loading.h"

struct shape {
    uint64_t size;
    uint32_t alignment;
};

#define SHAPE_OF(type)                                                                                       \
    {                                                                                                        \
        sizeof(type), _Alignof(type)                                                                         \
    }

static struct shape basic_shape(enum sidl_kind kind)
{
    static const struct shape pointer = SHAPE_OF(void *);
    static const struct shape shapes[SIDL_KIND_RARRAY + 1] = {
        [SIDL_KIND_BOOL] = SHAPE_OF(sidl_bool),
        [SIDL_KIND_CHAR] = SHAPE_OF(char),
        [SIDL_KIND_DCOMPLEX] = SHAPE_OF(struct sidl_dcomplex),
        [SIDL_KIND_DOUBLE] = SHAPE_OF(double),
        [SIDL_KIND_FCOMPLEX] = SHAPE_OF(struct sidl_fcomplex),
        [SIDL_KIND_FLOAT] = SHAPE_OF(float),
        [SIDL_KIND_INT] = SHAPE_OF(int32_t),
        [SIDL_KIND_LONG] = SHAPE_OF(int64_t),
        [SIDL_KIND_ENUM] = SHAPE_OF(int64_t)};
    return shapes[kind].size ? shapes[kind] : pointer;
}

static const struct entry *lay_out(struct loading *loading, const struct symbol *type);

static struct shape field_shape(struct loading *loading, const struct type *type)
{
    if (type->kind == SIDL_KIND_STRUCT) {
        const struct entry *inner = lay_out(loading, type->symbol);
        return (struct shape){inner->size, inner->alignment};
    }
    const long long length = type->kind == SIDL_KIND_RARRAY ? inline_length(type) : 0;
    if (!length)
        return basic_shape(type->kind);
    struct shape shape = basic_shape(type->element);
    shape.size *= length > UINT32_MAX ? UINT32_MAX + 1ULL : (uint64_t)length;
    return shape;
}

static uint64_t round_up(uint64_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static const struct entry *lay_out(struct loading *loading, const struct symbol *type)
{
    struct entry *entry = entry_of(loading, type);
    if (entry->alignment)
        return entry;
    entry->alignment = 1;
    entry->offsets = arena_alloc(&loading->scratch, type->fields.count * sizeof *entry->offsets);
    uint64_t size = type->fields.count ? 0 : 1; /* C has no empty structs */
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct shape field = field_shape(loading, &type->fields.items[i]->type);
        size = round_up(size, field.alignment);
        entry->offsets[i] = (uint32_t)size;
        size += field.size;
        if (field.alignment > entry->alignment)
            entry->alignment = field.alignment;
    }
    size = round_up(size, entry->alignment);
    if (size > UINT32_MAX)
        report_error(&loading->diagnostics, type->place, "the struct '%s' does not fit in 4 GiB", type->name);
    else
        entry->size = (uint32_t)size;
    return entry;
}

void lay_out_structs(struct loading *loading)
{
    FOR_EACH (type, loading->types)
        if (type->kind == SYMBOL_STRUCT)
            lay_out(loading, type);
}
