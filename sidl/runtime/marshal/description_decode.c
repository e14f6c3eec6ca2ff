/* Reads a peer's descriptors, and checks all that the marshaller relies on. */
#include "sidl/runtime/marshal/description.h"

#include "sidl/runtime/marshal/description_state.h"
#include "sidl/runtime/marshal/value.h"

enum { LARGEST_STRUCT = 1 << 24, MOST_MEMBERS = 1 << 14, MOST_NESTED_FIELDS = 1 << 20 };

struct reading {
    struct sidl_reader from;
    struct sidl_block *blocks;
    struct sidl_type *types;
    size_t *weights; /* of structs: their fields, nested ones too */
    uint32_t count, done;
};

static void require(struct reading *reading, bool holds)
{
    reading->from.failed |= !holds;
}

static void *allocate(struct reading *reading, size_t size)
{
    void *memory = reading->from.failed ? NULL : marshal_allocate(size, &reading->blocks);
    require(reading, memory);
    return memory ? memset(memory, 0, size) : NULL;
}

/* Reads a count, and makes room for that many things. */
static void *get_table(struct reading *reading, uint32_t *count, size_t size)
{
    *count = sidl_get_u32(&reading->from);
    require(reading, *count <= reading->from.left / sizeof(uint32_t));
    void *table = allocate(reading, *count * size);
    *count = table ? *count : 0;
    return table;
}

static const void *get_copy(struct reading *reading, size_t size)
{
    const void *bytes = sidl_take(&reading->from, size);
    void *copy = allocate(reading, size);
    return copy && bytes ? memcpy(copy, bytes, size) : NULL;
}

static bool has_sound_extents(const struct sidl_param *rarray, const struct sidl_param params[],
                              uint32_t count)
{
    bool is_sound = rarray->element >= SIDL_KIND_CHAR && rarray->element <= SIDL_KIND_LONG &&
                    rarray->dimen > 0 && rarray->extents;
    for (int dim = 0; is_sound && dim < rarray->dimen; dim++) {
        const int32_t variable = rarray->extents[dim].variable;
        is_sound = rarray->extents[dim].divisor > 0 &&
                   (variable < 0 || ((uint32_t)variable < count && params[variable].kind == SIDL_KIND_INT));
    }
    return is_sound;
}

bool sidl_param_is_sound(const struct sidl_param params[], uint32_t count, uint32_t index)
{
    const struct sidl_param *param = &params[index];
    const uint8_t named = param->kind >= SIDL_KIND_ARRAY ? param->element : param->kind;
    const bool is_number = named > SIDL_KIND_VOID && named <= SIDL_KIND_LONG;
    if (param->dimen > SIDL_MAX_ARRAY_DIMENSION ||
        (param->kind == SIDL_KIND_RARRAY && !has_sound_extents(param, params, count)))
        return false;
    if ((param->flags & SIDL_PARAM_PARALLEL) &&
        !(param->kind >= SIDL_KIND_ARRAY && param->dimen > 0 && (is_number || named == SIDL_KIND_ENUM)))
        return false;
    if (param->reduce && !(is_number && param->mode == SIDL_MODE_OUT))
        return false;
    return param->name && param->kind <= SIDL_KIND_RARRAY && param->element <= SIDL_KIND_ENUM &&
           param->ordering <= sidl_row_major_order && param->mode >= SIDL_MODE_IN &&
           param->mode <= SIDL_MODE_INOUT && param->reduce <= SIDL_REDUCE_OR &&
           (named < SIDL_KIND_OBJECT || param->type) && param->primal < count &&
           (param->kind != SIDL_KIND_VOID || index + 1 == count);
}

static void get_param(struct reading *reading, struct sidl_param *param)
{
    struct sidl_reader *from = &reading->from;
    uint8_t codes[8];
    const char *name = sidl_get_text(from);
    sidl_get(from, codes, sizeof codes);
    *param = (struct sidl_param){name,     codes[0], codes[1], codes[2],    codes[3],
                                 codes[4], codes[5], codes[6], .type = NULL};
    param->primal = (uint16_t)sidl_get_u32(from);
    param->offset = sidl_get_u32(from);
    const uint32_t type = sidl_get_u32(from);
    param->type = type < reading->count ? &reading->types[type] : NULL;
    if (param->kind == SIDL_KIND_RARRAY)
        param->extents = get_copy(reading, param->dimen * sizeof *param->extents);
    if (codes[7])
        param->layout = get_copy(reading, param->dimen * sizeof *param->layout);
}

static const struct sidl_param *get_params(struct reading *reading, uint32_t *count)
{
    struct sidl_param *params = get_table(reading, count, sizeof *params);
    require(reading, *count <= MOST_MEMBERS);
    for (uint32_t i = 0; i < *count && !reading->from.failed; i++)
        get_param(reading, &params[i]);
    for (uint32_t i = 0; i < *count && !reading->from.failed; i++)
        require(reading, sidl_param_is_sound(params, *count, i));
    return params;
}

/* Fields lie one after another within their struct, which holds only structs that came before it. */
static void check_fields(struct reading *reading, const struct sidl_type *type)
{
    size_t end = 0;
    require(reading, type->size <= LARGEST_STRUCT);
    for (uint32_t i = 0; i < type->field_count && !reading->from.failed; i++) {
        const struct sidl_param *field = &type->fields[i];
        const bool is_struct = field->kind == SIDL_KIND_STRUCT;
        require(reading, field->kind != SIDL_KIND_VOID && (!is_struct || field->type < type));
        const size_t size = reading->from.failed ? 0 : sidl_value_size(field, true);
        require(reading, field->offset >= end && size <= type->size && field->offset <= type->size - size);
        end = field->offset + size;
        reading->weights[reading->done] +=
            1 + (is_struct ? reading->weights[field->type - reading->types] : 0);
        require(reading, reading->weights[reading->done] <= MOST_NESTED_FIELDS);
    }
}

static const char *get_optional(struct reading *reading)
{
    const char *text = sidl_get_text(&reading->from);
    return *text ? text : NULL;
}

static void get_type(struct reading *reading, struct sidl_type *type)
{
    struct sidl_reader *from = &reading->from;
    type->name = sidl_get_text(from);
    type->version = sidl_get_text(from);
    type->ranks = get_optional(reading);
    type->grid = get_optional(reading);
    type->category = sidl_get_u32(from);
    type->size = sidl_get_u32(from);
    require(reading, type->category <= SIDL_CATEGORY_STRUCT);
    type->fields = get_params(reading, &type->field_count);
    check_fields(reading, type);
    struct sidl_enumerator *enumerators = get_table(reading, &type->enumerator_count, sizeof *enumerators);
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        enumerators[i].name = sidl_get_text(from);
        enumerators[i].value = (int32_t)sidl_get_u32(from);
    }
    type->enumerators = enumerators;
    struct sidl_method *methods = get_table(reading, &type->method_count, sizeof *methods);
    for (uint32_t i = 0; i < type->method_count && !from->failed; i++) {
        uint32_t count;
        methods[i].name = sidl_get_text(from);
        methods[i].signature = sidl_get_text(from);
        methods[i].flags = (uint16_t)sidl_get_u32(from);
        methods[i].params = get_params(reading, &count);
        methods[i].count = (uint16_t)(count - 1);
        require(reading, count > 0);
        require(reading, !from->failed && sidl_layouts_are_sound(&methods[i]));
    }
    type->methods = methods;
}

const struct sidl_type *sidl_description_decode(const void *bytes, size_t size)
{
    struct reading reading = {.from = sidl_reader_of(bytes, size)};
    const void *copy = get_copy(&reading, size);
    reading.from = sidl_reader_of(copy, copy ? size : 0);
    reading.types = get_table(&reading, &reading.count, sizeof *reading.types);
    reading.weights = allocate(&reading, reading.count * sizeof *reading.weights);
    require(&reading, reading.count > 0 && reading.count <= MOST_MEMBERS);
    for (; !reading.from.failed && reading.done < reading.count; reading.done++)
        get_type(&reading, &reading.types[reading.done]);
    uint32_t ancestor_count;
    const struct sidl_type **ancestors = get_table(&reading, &ancestor_count, sizeof *ancestors);
    for (uint32_t i = 0; i < ancestor_count; i++) {
        const uint32_t index = sidl_get_u32(&reading.from);
        require(&reading, index < reading.count);
        ancestors[i] = &reading.types[index < reading.count ? index : 0];
    }
    struct sidl_description *description = allocate(&reading, sizeof *description);
    if (!description) {
        marshal_free_blocks(reading.blocks);
        return NULL;
    }
    *description =
        (struct sidl_description){.type = reading.types[reading.count - 1], .blocks = reading.blocks};
    description->type.ancestors = ancestors;
    description->type.ancestor_count = ancestor_count;
    return &description->type;
}

void sidl_description_free(const struct sidl_type *type)
{
    if (type)
        marshal_free_blocks(((const struct sidl_description *)type)->blocks);
}
