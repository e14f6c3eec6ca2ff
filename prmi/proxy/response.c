/* The Response of a call that was made by hand. Its data is the call's values. */
#include "prmi/proxy/keyed.h"

#include "sidl/runtime/marshal/codec_state.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/text.h"
#include "sidl_internal_collective_Response_Impl.h"

static struct prmi_keyed *values_of(sidl_internal_collective_Response self)
{
    return (void *)sidl_internal_collective_Response__get_data(self);
}

sidl_rmi_Response prmi_response_create(struct prmi_keyed *values, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = values->frame.method;
    for (size_t i = 0; values->thrown && i <= method->count; i++)
        if (method->params[i].mode == SIDL_MODE_OUT)
            memset(values->frame.args[i], 0, sidl_value_size(&method->params[i], false));
    values->next = 0;
    sidl_internal_collective_Response self = sidl_internal_collective_Response__create(ex);
    if (self)
        sidl_internal_collective_Response__set_data(self, (void *)values);
    else
        prmi_keyed_release(values);
    return (sidl_rmi_Response)self;
}

void impl_sidl_internal_collective_Response__dtor(sidl_internal_collective_Response self,
                                                  sidl_BaseInterface *ex)
{
    *ex = NULL;
    prmi_keyed_release(values_of(self));
}

sidl_BaseException
impl_sidl_internal_collective_Response_getExceptionThrown(sidl_internal_collective_Response self,
                                                          sidl_BaseInterface *ex)
{
    *ex = NULL;
    return sidl_retain(values_of(self)->thrown);
}

static void get_scalar(sidl_internal_collective_Response self, const char *key, enum sidl_kind kind,
                       void *value, sidl_BaseInterface *ex)
{
    struct prmi_keyed_place place;
    if (!prmi_keyed_find(values_of(self), key, SIDL_MODE_OUT, kind, 0, &place, ex))
        return;
    if (place.param->kind == SIDL_KIND_ENUM && place.index != SIZE_MAX) {
        *(int64_t *)value = *(int *)place.value;
    } else if (kind == SIDL_KIND_OBJECT) {
        sidl_discard(kind, NULL, value);
        *(void **)value = sidl_retain(*(void **)place.value);
    } else if (place.param->kind == SIDL_KIND_OBJECT) {
        sidl_discard(kind, NULL, value);
        *(char **)value = sidl_rmi_url(*(void **)place.value, ex);
        /* As over any protocol, the URL in an independent call's reply brings a count. */
        if (*(char **)value && !(values_of(self)->frame.method->flags & SIDL_METHOD_COLLECTIVE))
            sidl_rmi_add_reference(*(void **)place.value, ex);
    } else if (kind == SIDL_KIND_STRING) {
        sidl_replace_text(value, *(char **)place.value, ex);
    } else {
        memcpy(value, place.value, sidl_array_element_size((int32_t)kind));
    }
}

static struct sidl__array *get_array(sidl_internal_collective_Response self, const char *key, int32_t type,
                                     struct sidl__array *old, bool is_rarray, sidl_BaseInterface *ex)
{
    struct prmi_keyed_place place;
    if (!prmi_keyed_find(values_of(self), key, SIDL_MODE_OUT, SIDL_KIND_ARRAY, type, &place, ex))
        return old;
    struct sidl__array *array = place.param->kind == SIDL_KIND_RARRAY
                                    ? values_of(self)->frame.rarrays[place.index]
                                    : *(struct sidl__array **)place.value;
    if (is_rarray && old && array) {
        if (old != array && old->d_type == array->d_type)
            sidl_array_copy(array, old);
        return old;
    }
    sidl__array_addRef(array);
    sidl__array_deleteRef(old);
    return array;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Value is a type. */
#define UNPACK(Name, Value, type)                                                                            \
    void impl_sidl_internal_collective_Response_unpack##Name(                                                \
        sidl_internal_collective_Response self, const char *key, Value *value, sidl_BaseInterface *ex)       \
    {                                                                                                        \
        get_scalar(self, key, (enum sidl_kind)sidl_##type##_array, (void *)value, ex);                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define UNPACK_ARRAY(Name, tag, type)                                                                        \
    void impl_sidl_internal_collective_Response_unpack##Name##Array(                                         \
        sidl_internal_collective_Response self, const char *key, struct tag **value,                         \
        SIDL_UNUSED int32_t ordering, SIDL_UNUSED int32_t dimen, sidl_bool isRarray, sidl_BaseInterface *ex) \
    {                                                                                                        \
        *value =                                                                                             \
            (struct tag *)get_array(self, key, sidl_##type##_array, sidl_array_cast(*value), isRarray, ex);  \
    }

CODEC_NUMBERS(UNPACK)
UNPACK(Bool, sidl_bool, bool)
UNPACK(Opaque, void *, opaque)
UNPACK(String, char *, string)
UNPACK(Serializable, sidl_io_Serializable, interface)
CODEC_ARRAYS(UNPACK_ARRAY)

void impl_sidl_internal_collective_Response_unpackGenericArray(sidl_internal_collective_Response self,
                                                               const char *key, struct sidl__array **value,
                                                               sidl_BaseInterface *ex)
{
    *value = get_array(self, key, 0, *value, false, ex);
}
