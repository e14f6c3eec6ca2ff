/* Packs and unpacks single values, structs among them. */
#include "sidl/runtime/marshal/value.h"

#include <stdio.h>
#include <stdlib.h>

#include "sidl/runtime/marshal/codec_state.h"

enum { LONGEST_KEY = 256 };

/* The number of elements; -1 if an extent is negative or they are too many. `extents` is an argument vector.
 */
static int64_t rarray_count(const struct sidl_param *param, void *const extents[])
{
    int64_t count = 1;
    for (size_t dim = 0; dim < param->dimen; dim++) {
        const int64_t length = sidl_rarray_length(param, dim, extents);
        if (length < 0 || length > INT32_MAX || __builtin_mul_overflow(count, length, &count))
            return -1;
    }
    return count < INT64_MAX / 16 ? count : -1;
}

size_t sidl_value_size(const struct sidl_param *param, bool is_field)
{
    if (param->kind == SIDL_KIND_STRUCT)
        return param->type->size;
    if (param->kind == SIDL_KIND_ENUM)
        return is_field ? sizeof(int64_t) : sizeof(int);
    if (param->kind == SIDL_KIND_RARRAY && is_field && sidl_rarray_is_inline(param))
        return (size_t)rarray_count(param, NULL) * sidl_array_element_size(param->element);
    if (param->kind > SIDL_KIND_OBJECT)
        return sizeof(void *);
    return param->kind == SIDL_KIND_VOID ? 0 : sidl_array_element_size(param->kind);
}

struct sidl__array *sidl_rarray_view(const struct sidl_param *param, void *elements, void *const args[],
                                     sidl_BaseInterface *ex)
{
    static max_align_t nothing;
    const int64_t count = rarray_count(param, args);
    if (count < 0 || (count > 0 && !elements)) {
        sidl_raise(ex, "sidl.PreViolation", "the rarray '%s' %s.", param->name,
                   count < 0 ? "has an extent that is negative or too large" : "is NULL");
        return NULL;
    }
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION] = {0}, upper[SIDL_MAX_ARRAY_DIMENSION],
            stride[SIDL_MAX_ARRAY_DIMENSION];
    int64_t step = 1;
    for (size_t dim = 0; dim < param->dimen && step <= INT32_MAX; dim++) {
        upper[dim] = (int32_t)sidl_rarray_length(param, dim, args) - 1;
        stride[dim] = (int32_t)step;
        step *= dim + 1 < param->dimen ? upper[dim] + 1 : 1;
    }
    struct sidl__array *view = step > INT32_MAX
                                   ? NULL
                                   : sidl_array_borrow(param->element, elements ? elements : &nothing,
                                                       param->dimen, lower, upper, stride);
    if (!view)
        sidl_raise_memory(ex, "an rarray");
    return view;
}

static struct marshal_options field_options(const struct marshal_options *outer,
                                            const struct sidl_param *field, char key[LONGEST_KEY])
{
    snprintf(key, LONGEST_KEY, "%.200s.%.50s", outer->key ? outer->key : "", field->name);
    struct marshal_options options = *outer;
    options.key = key;
    options.count = outer->count == SIDL_COUNT_KEPT ? SIDL_COUNT_KEPT : SIDL_COUNT_LEFT;
    options.reuse = false;
    options.is_field = true;
    return options;
}

static void pack_struct(const struct sidl_type *type, const void *value, sidl_io_Serializer to,
                        const struct marshal_options *outer, sidl_BaseInterface *ex)
{
    void *fields[type->field_count + 1];
    sidl_struct_fields(type, value, fields);
    for (uint32_t i = 0; i < type->field_count && !*ex; i++) {
        const struct sidl_param *field = &type->fields[i];
        char key[LONGEST_KEY];
        const struct marshal_options options = field_options(outer, field, key);
        if (field->kind != SIDL_KIND_RARRAY) {
            marshal_pack(field, fields[i], to, &options, ex);
            continue;
        }
        struct sidl__array *view = sidl_rarray_view(
            field, sidl_rarray_is_inline(field) ? fields[i] : sidl_load_pointer(fields[i]), fields, ex);
        if (view)
            marshal_pack(field, (void *)&view, to, &options, ex);
        sidl__array_deleteRef(view);
    }
}

static void pack_array(const struct sidl_param *param, void *array, sidl_io_Serializer to,
                       const struct marshal_options *options, sidl_BaseInterface *ex)
{
#define PACK_ARRAY(Name, tag, type)                                                                          \
    case sidl_##type##_array:                                                                                \
        sidl_io_Serializer_pack##Name##Array(to, options->key, array, param->ordering, param->dimen,         \
                                             options->reuse, ex);                                            \
        break;
    switch (sidl_param_array_type(param)) {
        CODEC_ARRAYS(PACK_ARRAY)
    default:
        sidl_io_Serializer_packGenericArray(to, options->key, array, options->reuse, ex);
    }
}

static void pack_object(void *object, sidl_io_Serializer to, const struct marshal_options *options,
                        sidl_BaseInterface *ex)
{
    if (options->copy) {
        sidl_io_Serializer_packSerializable(to, options->key, object, ex);
        return;
    }
    const struct sidl_rules *rules = options->rules;
    char *text = object ? rules->export_reference(rules->context, object, options->count, ex) : NULL;
    if (!*ex)
        sidl_io_Serializer_packString(to, options->key, text, ex);
    free(text);
}

#define SCALARS(SCALAR)                                                                                      \
    SCALAR(BOOL, Bool, sidl_bool)                                                                            \
    SCALAR(CHAR, Char, char)                                                                                 \
    SCALAR(DCOMPLEX, Dcomplex, struct sidl_dcomplex)                                                         \
    SCALAR(DOUBLE, Double, double)                                                                           \
    SCALAR(FCOMPLEX, Fcomplex, struct sidl_fcomplex)                                                         \
    SCALAR(FLOAT, Float, float)                                                                              \
    SCALAR(INT, Int, int32_t)                                                                                \
    SCALAR(LONG, Long, int64_t)                                                                              \
    SCALAR(OPAQUE, Opaque, void *)                                                                           \
    SCALAR(STRING, String, char *)

void marshal_pack(const struct sidl_param *param, const void *value, sidl_io_Serializer to,
                  const struct marshal_options *options, sidl_BaseInterface *ex)
{
#define PACK_SCALAR(KIND, Name, Value)                                                                       \
    case SIDL_KIND_##KIND:                                                                                   \
        sidl_io_Serializer_pack##Name(to, options->key, *(__typeof__(Value) const *)value, ex);              \
        break;
    switch (param->kind) {
        SCALARS(PACK_SCALAR)
    case SIDL_KIND_ENUM:
        sidl_io_Serializer_packLong(to, options->key,
                                    options->is_field ? *(const int64_t *)value : *(const int *)value, ex);
        break;
    case SIDL_KIND_OBJECT:
        pack_object(sidl_load_pointer(value), to, options, ex);
        break;
    case SIDL_KIND_STRUCT:
        pack_struct(param->type, value, to, options, ex);
        break;
    default:
        (marshal_has_references(param, options) ? marshal_pack_references : pack_array)(
            param, sidl_load_pointer(value), to, options, ex);
    }
}

static void unpack_array(const struct sidl_param *param, void *place, sidl_io_Deserializer from,
                         const struct marshal_options *options, sidl_BaseInterface *ex)
{
    const bool is_in_place = param->kind == SIDL_KIND_RARRAY && sidl_load_pointer(place);
#define UNPACK_ARRAY(Name, tag, type)                                                                        \
    case sidl_##type##_array:                                                                                \
        sidl_io_Deserializer_unpack##Name##Array(from, options->key, place, param->ordering, param->dimen,   \
                                                 is_in_place, ex);                                           \
        break;
    switch (sidl_param_array_type(param)) {
        CODEC_ARRAYS(UNPACK_ARRAY)
    default:
        sidl_io_Deserializer_unpackGenericArray(from, options->key, place, ex);
    }
}

static void unpack_object(const struct sidl_param *param, void *place, sidl_io_Deserializer from,
                          const struct marshal_options *options, sidl_BaseInterface *ex)
{
    void *object = NULL;
    if (options->copy) {
        sidl_io_Serializable copy = NULL;
        sidl_io_Deserializer_unpackSerializable(from, options->key, &copy, ex);
        object = copy;
        if (copy && !sidl_type_is(sidl_object_type(copy), param->type->name))
            sidl_raise(ex, "sidl.CastException", "'%s' must be a %s, but a copy of a %s has come.",
                       param->name, param->type->name, sidl_object_type(copy)->name);
    } else {
        char *text = NULL;
        sidl_io_Deserializer_unpackString(from, options->key, &text, ex);
        object = *ex ? NULL : marshal_import(param, text, options, ex);
        free(text);
    }
    sidl_release(*ex ? object : sidl_load_pointer(place));
    if (!*ex)
        sidl_store_pointer(place, object);
}

void *marshal_allocate(size_t size, struct sidl_block **blocks)
{
    if (!blocks)
        return malloc(size + 1);
    struct sidl_block *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    block->next = *blocks;
    *blocks = block;
    return block->elements;
}

void marshal_free_blocks(struct sidl_block *blocks)
{
    for (struct sidl_block *next; blocks; blocks = next) {
        next = blocks->next;
        free(blocks);
    }
}

static void store_rarray(const struct sidl_param *field, void *place, struct sidl__array *array,
                         void *const fields[], struct sidl_block **blocks, sidl_BaseInterface *ex)
{
    bool fits = sidl__array_dimen(array) == field->dimen && array->d_type == field->element;
    for (int32_t dim = 0; fits && dim < field->dimen; dim++)
        fits = sidlLower(array, dim) == 0 &&
               sidlLength(array, dim) == sidl_rarray_length(field, (size_t)dim, fields);
    const int64_t count = fits ? rarray_count(field, fields) : -1;
    if (count < 0) {
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "the rarray '%s' has come with other lengths than its extents.", field->name);
        return;
    }
    const bool is_apart = !sidl_rarray_is_inline(field);
    void *elements =
        is_apart ? marshal_allocate((size_t)count * sidl_array_element_size(field->element), blocks) : place;
    if (!elements) {
        sidl_raise_memory(ex, "an rarray");
        return;
    }
    if (is_apart)
        sidl_store_pointer(place, elements);
    struct sidl__array *view = sidl_rarray_view(field, elements, fields, ex);
    if (view)
        sidl_array_copy(array, view);
    sidl__array_deleteRef(view);
}

static void unpack_struct(const struct sidl_type *type, void *value, sidl_io_Deserializer from,
                          const struct marshal_options *outer, sidl_BaseInterface *ex)
{
    void *fields[type->field_count + 1];
    struct sidl__array *rarrays[type->field_count + 1];
    sidl_struct_fields(type, value, fields);
    for (uint32_t i = 0; i < type->field_count; i++) {
        char key[LONGEST_KEY];
        const struct marshal_options options = field_options(outer, &type->fields[i], key);
        rarrays[i] = NULL;
        if (!*ex)
            marshal_unpack(&type->fields[i],
                           type->fields[i].kind == SIDL_KIND_RARRAY ? (void *)&rarrays[i] : fields[i], from,
                           &options, ex);
    }
    /* An extent may follow its rarray. */
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!*ex && type->fields[i].kind == SIDL_KIND_RARRAY)
            store_rarray(&type->fields[i], fields[i], rarrays[i], fields, outer->blocks, ex);
        sidl__array_deleteRef(rarrays[i]);
    }
}

void marshal_unpack(const struct sidl_param *param, void *value, sidl_io_Deserializer from,
                    const struct marshal_options *options, sidl_BaseInterface *ex)
{
#define UNPACK_SCALAR(KIND, Name, Value)                                                                     \
    case SIDL_KIND_##KIND:                                                                                   \
        sidl_io_Deserializer_unpack##Name(from, options->key, value, ex);                                    \
        break;
    int64_t enumerator = 0;
    switch (param->kind) {
        SCALARS(UNPACK_SCALAR)
    case SIDL_KIND_ENUM:
        sidl_io_Deserializer_unpackLong(from, options->key, options->is_field ? value : &enumerator, ex);
        if (!options->is_field)
            *(int *)value = (int)enumerator;
        break;
    case SIDL_KIND_OBJECT:
        unpack_object(param, value, from, options, ex);
        break;
    case SIDL_KIND_STRUCT:
        unpack_struct(param->type, value, from, options, ex);
        break;
    default:
        (marshal_has_references(param, options) ? marshal_unpack_references
                                                : unpack_array)(param, value, from, options, ex);
    }
}

/* Gives the first rarray that has grown. With `move`, copies the elements of each that is not inline to where
 * the old struct has its own. */
static const struct sidl_param *keep_rarrays(const struct sidl_type *type, void *old, void *fresh, bool move)
{
    void *old_fields[type->field_count + 1], *fields[type->field_count + 1];
    sidl_struct_fields(type, old, old_fields);
    sidl_struct_fields(type, fresh, fields);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct sidl_param *field = &type->fields[i];
        const struct sidl_param *grown = field->kind == SIDL_KIND_STRUCT
                                             ? keep_rarrays(field->type, old_fields[i], fields[i], move)
                                             : NULL;
        if (grown)
            return grown;
        if (field->kind != SIDL_KIND_RARRAY || sidl_rarray_is_inline(field))
            continue;
        const int64_t count = rarray_count(field, fields);
        if (count > (sidl_load_pointer(old_fields[i]) ? rarray_count(field, old_fields) : 0))
            return field;
        if (move && count > 0)
            memmove(sidl_load_pointer(old_fields[i]), sidl_load_pointer(fields[i]),
                    (size_t)count * sidl_array_element_size(field->element));
        if (move)
            memcpy(fields[i], old_fields[i], sizeof(void *));
    }
    return NULL;
}

const struct sidl_param *sidl_struct_replace(const struct sidl_type *type, void *old, void *fresh)
{
    const struct sidl_param *grown = keep_rarrays(type, old, fresh, false);
    if (grown)
        return grown;
    keep_rarrays(type, old, fresh, true);
    sidl_discard(SIDL_KIND_STRUCT, type, old);
    memcpy(old, fresh, type->size);
    memset(fresh, 0, type->size);
    return NULL;
}
