/* sidl.internal.Decoder: reads values from bytes, and trusts none of them. */
#include <stdlib.h>

#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/marshal/codec_state.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"
#include "sidl_internal_Decoder_Impl.h"

struct sidl_internal_Decoder__data {
    struct sidl_reader from;
    size_t size, depth;
    enum sidl_dialect dialect;
};
typedef struct sidl_internal_Decoder__data decoder;

static sidl_url_copier *copy_from_url;

void sidl_set_url_copier(sidl_url_copier *copier)
{
    copy_from_url = copier;
}

void impl_sidl_internal_Decoder__ctor(sidl_internal_Decoder self, sidl_BaseInterface *ex)
{
    sidl_internal_Decoder__set_data(self, sidl_allocate(sizeof(decoder), "a decoder", ex));
}

void impl_sidl_internal_Decoder__dtor(sidl_internal_Decoder self, sidl_BaseInterface *ex)
{
    *ex = NULL;
    free(sidl_internal_Decoder__get_data(self));
}

sidl_io_Deserializer sidl_decoder_create(sidl_BaseInterface *ex)
{
    return (sidl_io_Deserializer)sidl_internal_Decoder__create(ex);
}

void sidl_decoder_aim(sidl_io_Deserializer self, const void *bytes, size_t size, enum sidl_dialect dialect)
{
    decoder *data = sidl_internal_Decoder__get_data((sidl_internal_Decoder)self);
    *data = (decoder){{bytes ? bytes : "", size, false}, size, 0, dialect};
}

struct sidl_reader *sidl_decoder_reader(sidl_io_Deserializer self)
{
    return &sidl_internal_Decoder__get_data((sidl_internal_Decoder)self)->from;
}

static void *refuse(sidl_internal_Decoder self, const char *reason, sidl_BaseInterface *ex)
{
    const bool is_babels = sidl_internal_Decoder__get_data(self)->dialect == SIDL_DIALECT_SIMPLE;
    sidl_raise(ex, is_babels ? "sidlx.rmi.UnrecoverableException" : "sidl.rmi.ProtocolException",
               "a message cannot be read: %s.", reason);
    return NULL;
}

/* The next `size` bytes behind the padding; NULL after an exception. */
static const void *take(sidl_internal_Decoder self, size_t size, size_t alignment, sidl_BaseInterface *ex)
{
    decoder *data = sidl_internal_Decoder__get_data(self);
    sidl_take(&data->from, (data->from.left - data->size) & (alignment - 1));
    const void *bytes = sidl_take(&data->from, size);
    return data->from.failed
               ? refuse(self, "it ends before its last value; do both sides have the same SIDL?", ex)
               : bytes;
}

static inline void get(sidl_internal_Decoder self, void *value, size_t size, size_t alignment,
                       sidl_BaseInterface *ex)
{
    const void *bytes = take(self, size, alignment, ex);
    if (bytes)
        memcpy(value, bytes, size);
}

static bool get_bool(sidl_internal_Decoder self, sidl_BaseInterface *ex)
{
    const unsigned char *byte = take(self, 1, 1, ex);
    return byte && *byte;
}

static int32_t get_int(sidl_internal_Decoder self, sidl_BaseInterface *ex)
{
    int32_t value = 0;
    get(self, &value, sizeof value, sizeof value, ex);
    return value;
}

static char *get_string(sidl_internal_Decoder self, sidl_BaseInterface *ex)
{
    const int32_t length = get_int(self, ex);
    if (*ex || length < 0 ||
        (length == 0 && sidl_internal_Decoder__get_data(self)->dialect == SIDL_DIALECT_SIMPLE))
        return NULL;
    if ((size_t)length > sidl_settings()->max_string_bytes)
        return refuse(self, "a string is longer than PRMI_MAX_STRING_BYTES", ex);
    const char *bytes = take(self, (size_t)length, 1, ex);
    char *string = bytes ? strndup(bytes, (size_t)length) : NULL;
    if (!string)
        sidl_raise_memory(ex, "a string");
    return string;
}

/* Babel's format tells no ancestors, so an exception without an implementation has those of its stubs. */
static void *create_stand_in(const char *name, sidl_BaseInterface *ex)
{
    const struct sidl_type *known = sidl_type_by_name(name);
    const size_t count = 1 + (known ? known->ancestor_count : 0);
    const char *names[count];
    for (size_t i = 0; i < count; i++)
        names[i] = i ? known->ancestors[i - 1]->name : name;
    return sidl_stand_in_create(names, count, ex);
}

static sidl_io_Serializable create_copy(const char *name, bool is_exception, sidl_BaseInterface *ex)
{
    /* Where the stubs tell, no constructor runs for a class that cannot be copied. */
    const struct sidl_type *known = sidl_type_by_name(name);
    void *object =
        !known || sidl_type_is(known, "sidl.io.Serializable") ? sidl_create_by_name(name, ex) : NULL;
    if (!object && !*ex && is_exception)
        object = create_stand_in(name, ex);
    if (object && sidl_type_is(sidl_object_type(object), "sidl.io.Serializable"))
        return object;
    sidl_release(object);
    sidl_raise(ex, "sidl.rmi.ObjectDoesNotExistException",
               "a copy of a %.200s has come, and this process has no serializable class of that name.", name);
    return NULL;
}

static sidl_io_Serializable get_object(sidl_internal_Decoder self, bool is_exception, sidl_BaseInterface *ex)
{
    decoder *data = sidl_internal_Decoder__get_data(self);
    const bool by_url = get_bool(self, ex);
    char *text = get_string(self, ex);
    sidl_io_Serializable object = NULL;
    if (!*ex && by_url) {
        object = text && *text ? copy_from_url(text, ex) : NULL;
    } else if (!text || data->depth >= sidl_settings()->max_depth) {
        refuse(self, text ? "copied objects are nested deeper than PRMI_MAX_DEPTH" : "a copy has no class",
               ex);
    } else if ((object = create_copy(text, is_exception, ex))) {
        data->depth++;
        sidl_io_Serializable_unpackObj(object, (sidl_io_Deserializer)self, ex);
        data->depth--;
    }
    free(text);
    if (!*ex)
        return object;
    sidl_release(object);
    return NULL;
}

struct array_head {
    bool reuse, by_rows;
    int32_t dimen, lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION];
    size_t count;
};

static void get_head(sidl_internal_Decoder self, struct array_head *head, int32_t type,
                     sidl_BaseInterface *ex)
{
    head->reuse = get_bool(self, ex);
    head->by_rows = get_bool(self, ex);
    head->dimen = get_int(self, ex);
    if (head->dimen < 0 || head->dimen > SIDL_MAX_ARRAY_DIMENSION)
        refuse(self, "an array has more than 7 dimensions", ex);
    if (*ex || head->dimen == 0)
        return;
    get(self, head->lower, (size_t)head->dimen * sizeof(int32_t), sizeof(int32_t), ex);
    get(self, head->upper, (size_t)head->dimen * sizeof(int32_t), sizeof(int32_t), ex);
    double count = 1;
    for (int32_t dim = 0; dim < head->dimen; dim++)
        count *= head->upper[dim] < head->lower[dim] ? 0 : (double)head->upper[dim] - head->lower[dim] + 1;
    const size_t least = type < sidl_string_array ? codec_wire_size(type) : sizeof(int32_t);
    if (count * (double)least > (double)sidl_internal_Decoder__get_data(self)->from.left)
        refuse(self, "an array's bounds promise more elements than it has", ex);
    else if (count * (double)sidl_array_element_size(type) > (double)sidl_settings()->max_array_bytes)
        refuse(self, "an array is larger than PRMI_MAX_ARRAY_BYTES", ex);
    else
        head->count = (size_t)count;
}

static void get_elements(sidl_internal_Decoder self, struct sidl__array *array, const struct array_head *head,
                         sidl_BaseInterface *ex)
{
    const int32_t type = array->d_type;
    struct codec_walk walk = codec_walk_of(array, head->by_rows || type >= sidl_string_array);
    for (size_t i = 0; type >= sidl_string_array && i < head->count && !*ex; i++) {
        void *value = type == sidl_string_array ? (void *)get_string(self, ex) : get_object(self, false, ex);
        void **element = codec_walk_next(&walk);
        sidl_discard((enum sidl_kind)type, NULL, (void *)element);
        *element = value;
    }
    if (type >= sidl_string_array)
        return;
    const size_t size = codec_wire_size(type);
    const unsigned char *bytes = take(self, head->count * size, codec_alignment(type), ex);
    if (!bytes || head->count == 0)
        return;
    if (type == sidl_bool_array)
        for (size_t i = 0; i < head->count; i++)
            *(sidl_bool *)codec_walk_next(&walk) = bytes[i] != 0;
    else if (codec_is_dense(array, head->by_rows))
        memcpy(walk.at, bytes, head->count * size);
    else
        for (size_t i = 0; i < head->count; i++)
            memcpy(codec_walk_next(&walk), bytes + i * size, size);
}

static bool has_shape(const struct sidl__array *array, int32_t type, const struct array_head *head)
{
    const size_t size = (size_t)head->dimen * sizeof(int32_t);
    return array && array->d_type == type && array->d_dimen == head->dimen &&
           memcmp(array->d_lower, head->lower, size) == 0 && memcmp(array->d_upper, head->upper, size) == 0;
}

static void get_array(sidl_internal_Decoder self, struct sidl__array **value, int32_t type, int32_t ordering,
                      int32_t dimen, bool is_rarray, sidl_BaseInterface *ex)
{
    struct array_head head = {0};
    get_head(self, &head, type, ex);
    if (head.dimen > 0 && dimen > 0 && head.dimen != dimen)
        refuse(self, "an array has another rank than its declaration", ex);
    else if (is_rarray && *value && !has_shape(*value, type, &head))
        refuse(self, "an rarray has changed its bounds", ex);
    if (*ex)
        return;
    if (has_shape(*value, type, &head) &&
        (is_rarray || (head.reuse && codec_is_dense(*value, head.by_rows)))) {
        get_elements(self, *value, &head, ex);
        return;
    }
    if (ordering == sidl_general_order)
        ordering = head.by_rows ? sidl_row_major_order : sidl_column_major_order;
    struct sidl__array *array =
        head.dimen ? sidl_array_create(type, head.dimen, head.lower, head.upper, ordering) : NULL;
    if (array)
        get_elements(self, array, &head, ex);
    else if (head.dimen)
        sidl_raise_memory(ex, "an array");
    sidl__array_deleteRef(*ex ? array : *value);
    if (!*ex)
        *value = array;
}

static void replace(enum sidl_kind kind, void *place, void *value, sidl_BaseInterface const *ex)
{
    if (*ex)
        return;
    sidl_discard(kind, NULL, place);
    sidl_store_pointer(place, value);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Value is a type. */
#define UNPACK(Name, Value, statement)                                                                       \
    void impl_sidl_internal_Decoder_unpack##Name(sidl_internal_Decoder self, SIDL_UNUSED const char *key,    \
                                                 Value *value, sidl_BaseInterface *ex)                       \
    {                                                                                                        \
        *ex = NULL;                                                                                          \
        statement;                                                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define UNPACK_NUMBER(Name, Value, type)                                                                     \
    UNPACK(Name, Value, get(self, value, sizeof *value, _Alignof(Value), ex))
#define UNPACK_ARRAY(Name, tag, type)                                                                        \
    void impl_sidl_internal_Decoder_unpack##Name##Array(                                                     \
        sidl_internal_Decoder self, SIDL_UNUSED const char *key, struct tag **value, int32_t ordering,       \
        int32_t dimen, sidl_bool isRarray, sidl_BaseInterface *ex)                                           \
    {                                                                                                        \
        *ex = NULL;                                                                                          \
        struct sidl__array *array = sidl_array_cast(*value);                                                 \
        get_array(self, &array, sidl_##type##_array, ordering, dimen, isRarray, ex);                         \
        *value = (struct tag *)array;                                                                        \
    }

CODEC_NUMBERS(UNPACK_NUMBER)
UNPACK(Bool, sidl_bool, *value = get_bool(self, ex))
UNPACK(Opaque, void *, get(self, (void *)value, sizeof(uint64_t), sizeof(uint64_t), ex))
UNPACK(String, char *, replace(SIDL_KIND_STRING, (void *)value, get_string(self, ex), ex))
UNPACK(Serializable, sidl_io_Serializable,
       replace(SIDL_KIND_OBJECT, (void *)value, get_object(self, key &&strcmp(key, "_ex") == 0, ex), ex))
CODEC_ARRAYS(UNPACK_ARRAY)

void impl_sidl_internal_Decoder_unpackGenericArray(sidl_internal_Decoder self, SIDL_UNUSED const char *key,
                                                   struct sidl__array **value, sidl_BaseInterface *ex)
{
    *ex = NULL;
    const int32_t type = get_int(self, ex);
    if (type < 0 || type > sidl_interface_array)
        refuse(self, "an array has an unknown type of elements", ex);
    else if (type > 0)
        get_array(self, value, type, sidl_general_order, 0, false, ex);
    else
        replace(SIDL_KIND_ARRAY, (void *)value, NULL, ex);
}
