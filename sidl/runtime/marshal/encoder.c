/* sidl.internal.Encoder: writes values as bytes. */
#include <stdlib.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/marshal/codec_state.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"
#include "sidl_internal_Encoder_Impl.h"

struct sidl_internal_Encoder__data {
    struct sidl_buffer *to;
    size_t start, depth;
    enum sidl_dialect dialect;
};
typedef struct sidl_internal_Encoder__data encoder;

void impl_sidl_internal_Encoder__ctor(sidl_internal_Encoder self, sidl_BaseInterface *ex)
{
    sidl_internal_Encoder__set_data(self, sidl_allocate(sizeof(encoder), "an encoder", ex));
}

void impl_sidl_internal_Encoder__dtor(sidl_internal_Encoder self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    free(sidl_internal_Encoder__get_data(self));
}

sidl_io_Serializer sidl_encoder_create(sidl_BaseInterface *ex)
{
    return (sidl_io_Serializer)sidl_internal_Encoder__create(ex);
}

void sidl_encoder_aim(sidl_io_Serializer self, struct sidl_buffer *to, enum sidl_dialect dialect)
{
    *sidl_internal_Encoder__get_data((sidl_internal_Encoder)self) = (encoder){to, to->size, 0, dialect};
}

/* Room for `size` bytes behind the padding; NULL after an exception. */
static void *extend(sidl_internal_Encoder self, size_t size, size_t alignment, sidl_BaseInterface *ex)
{
    const encoder *data = sidl_internal_Encoder__get_data(self);
    const size_t padding = (data->start - data->to->size) & (alignment - 1);
    unsigned char *room = sidl_buffer_extend(data->to, padding + size);
    if (!room) {
        sidl_raise_memory(ex, "a message");
        return NULL;
    }
    for (size_t i = 0; i < padding; i++)
        room[i] = 0;
    return room + padding;
}

static inline void put(sidl_internal_Encoder self, const void *value, size_t size, size_t alignment,
                       sidl_BaseInterface *ex)
{
    void *room = extend(self, size, alignment, ex);
    if (room && size)
        memcpy(room, value, size);
}

static void put_bool(sidl_internal_Encoder self, bool value, sidl_BaseInterface *ex)
{
    put(self, &(uint8_t){value ? UINT8_MAX : 0}, 1, 1, ex);
}

static void put_int(sidl_internal_Encoder self, int32_t value, sidl_BaseInterface *ex)
{
    put(self, &value, sizeof value, sizeof value, ex);
}

static enum sidl_dialect dialect_of(sidl_internal_Encoder self)
{
    return sidl_internal_Encoder__get_data(self)->dialect;
}

static void put_string(sidl_internal_Encoder self, const char *value, sidl_BaseInterface *ex)
{
    const size_t length = value ? strlen(value) : 0;
    if (length > sidl_settings()->max_string_bytes || length > INT32_MAX) {
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "a string of %zu bytes is over the limit (PRMI_MAX_STRING_BYTES).", length);
        return;
    }
    put_int(self, value || dialect_of(self) == SIDL_DIALECT_SIMPLE ? (int32_t)length : -1, ex);
    put(self, value, length, 1, ex);
}

static void put_state(sidl_internal_Encoder self, sidl_io_Serializable object, sidl_BaseInterface *ex)
{
    encoder *data = sidl_internal_Encoder__get_data(self);
    const struct sidl_type *type = sidl_object_type(object);
    if (!sidl_type_is(type, "sidl.io.Serializable"))
        sidl_raise(ex, "sidl.CastException", "a %s cannot be copied: it is not sidl.io.Serializable.",
                   type->name);
    else if (data->depth >= sidl_settings()->max_depth)
        sidl_raise(ex, "sidl.rmi.ProtocolException",
                   "copied objects are nested more than %zu deep (PRMI_MAX_DEPTH). Does a %s contain itself?",
                   data->depth, type->name);
    else
        put_string(self, type->name, ex);
    if (*ex)
        return;
    data->depth++;
    sidl_io_Serializable_packObj(object, (sidl_io_Serializer)self, ex);
    data->depth--;
}

/* NULL and a proxy travel as a URL, which the receiver then asks for a copy. */
static void put_object(sidl_internal_Encoder self, sidl_io_Serializable object, sidl_BaseInterface *ex)
{
    const bool by_url = !object || sidl_proxy_remote(object);
    char *url = object && by_url ? sidl_rmi_url(object, ex) : NULL;
    put_bool(self, by_url, ex);
    if (by_url)
        put_string(self, url, ex);
    else if (!*ex)
        put_state(self, object, ex);
    free(url);
}

static void put_numbers(sidl_internal_Encoder self, const struct sidl__array *array, size_t count,
                        bool by_rows, sidl_BaseInterface *ex)
{
    const int32_t type = array->d_type;
    const size_t size = codec_wire_size(type);
    unsigned char *room = extend(self, count * size, codec_alignment(type), ex);
    struct codec_walk walk = codec_walk_of(array, by_rows);
    if (!room || count == 0)
        return;
    if (type == sidl_opaque_array && dialect_of(self) == SIDL_DIALECT_CANONICAL)
        memset(room, 0, count * size);
    else if (type == sidl_bool_array)
        for (size_t i = 0; i < count; i++)
            room[i] = *(sidl_bool *)codec_walk_next(&walk) ? UINT8_MAX : 0;
    else if (codec_is_dense(array, by_rows))
        memcpy(room, walk.at, count * size);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(room + i * size, codec_walk_next(&walk), size);
}

static bool goes_by_rows(sidl_internal_Encoder self, const struct sidl__array *array, int32_t ordering)
{
    if (ordering != sidl_general_order)
        return ordering == sidl_row_major_order;
    return dialect_of(self) != SIDL_DIALECT_CANONICAL &&
           (!sidl__array_isColumnOrder(array) || sidl__array_isRowOrder(array));
}

static void put_array(sidl_internal_Encoder self, const struct sidl__array *array, int32_t type,
                      int32_t ordering, int32_t dimen, bool reuse, sidl_BaseInterface *ex)
{
    if (array && ordering != sidl_general_order && dimen > 0 && array->d_dimen != dimen)
        array = NULL;
    if (array && array->d_type != type) {
        sidl_raise(ex, "sidl.CastException", "an array has another type of elements than its declaration.");
        return;
    }
    const bool by_rows = array && goes_by_rows(self, array, ordering);
    put_bool(self, reuse, ex);
    put_bool(self, by_rows, ex);
    put_int(self, array ? array->d_dimen : 0, ex);
    if (!array)
        return;
    size_t count = 1;
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        count *= sidlLength(array, dim) > 0 ? (size_t)sidlLength(array, dim) : 0;
    put(self, array->d_lower, (size_t)array->d_dimen * sizeof(int32_t), sizeof(int32_t), ex);
    put(self, array->d_upper, (size_t)array->d_dimen * sizeof(int32_t), sizeof(int32_t), ex);
    if (type < sidl_string_array) {
        put_numbers(self, array, count, by_rows, ex);
        return;
    }
    struct codec_walk walk = codec_walk_of(array, true);
    for (size_t i = 0; i < count && !*ex; i++) {
        if (type == sidl_string_array)
            put_string(self, *(char **)codec_walk_next(&walk), ex);
        else
            put_object(self, *(sidl_io_Serializable *)codec_walk_next(&walk), ex);
    }
}

#define PACK(Name, Value, statement)                                                                         \
    void impl_sidl_internal_Encoder_pack##Name(sidl_internal_Encoder self, SIDL_UNUSED const char *key,      \
                                               Value value, sidl_BaseInterface *ex)                          \
    {                                                                                                        \
        *ex = NULL;                                                                                          \
        statement;                                                                                           \
    }
#define PACK_NUMBER(Name, Value, type) PACK(Name, Value, put(self, &value, sizeof value, _Alignof(Value), ex))
#define PACK_ARRAY(Name, tag, type)                                                                          \
    void impl_sidl_internal_Encoder_pack##Name##Array(                                                       \
        sidl_internal_Encoder self, SIDL_UNUSED const char *key, struct tag *value, int32_t ordering,        \
        int32_t dimen, sidl_bool reuse_array, sidl_BaseInterface *ex)                                        \
    {                                                                                                        \
        *ex = NULL;                                                                                          \
        put_array(self, sidl_array_cast(value), sidl_##type##_array, ordering, dimen, reuse_array, ex);      \
    }

CODEC_NUMBERS(PACK_NUMBER)
PACK(Bool, sidl_bool, put_bool(self, value, ex))
PACK(Opaque, void *,
     put(self, &(uint64_t){dialect_of(self) == SIDL_DIALECT_CANONICAL ? 0 : (uintptr_t)value},
         sizeof(uint64_t), sizeof(uint64_t), ex))
PACK(String, const char *, put_string(self, value, ex))
PACK(Serializable, sidl_io_Serializable, put_object(self, value, ex))
CODEC_ARRAYS(PACK_ARRAY)

void impl_sidl_internal_Encoder_packGenericArray(sidl_internal_Encoder self, SIDL_UNUSED const char *key,
                                                 struct sidl__array *value, sidl_bool reuse_array,
                                                 sidl_BaseInterface *ex)
{
    *ex = NULL;
    put_int(self, sidl__array_type(value), ex);
    if (value)
        put_array(self, value, value->d_type, sidl_general_order, 0, reuse_array, ex);
}
