/* Finds a call's values by their keys. */
#include "prmi/proxy/keyed.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/object/object.h"
#include "sidl/runtime/object/raise.h"
#include "sidl/runtime/object/text.h"

const char prmi_keyed_key;

struct prmi_keyed *prmi_keyed_create(const struct sidl_method *method, void *proxy, sidl_BaseInterface *ex)
{
    struct prmi_keyed *values = sidl_allocate(sizeof *values, "a call", ex);
    if (values && sidl_frame_open(&values->frame, method, ex)) {
        values->references = 1;
        values->proxy = sidl_retain(proxy);
        return values;
    }
    free(values);
    return NULL;
}

struct prmi_keyed *prmi_keyed_retain(struct prmi_keyed *values)
{
    values->references++;
    return values;
}

void prmi_keyed_release(void *keyed)
{
    struct prmi_keyed *values = keyed;
    if (!values || --values->references > 0)
        return;
    sidl_frame_close(&values->frame);
    sidl_release(values->thrown);
    sidl_release(values->proxy);
    free(values);
}

/* Follows a key through an argument and its fields. */
static bool follow(const char *key, struct prmi_keyed_place *place)
{
    const size_t length = strlen(place->param->name);
    if (strncmp(key, place->param->name, length) != 0)
        return false;
    if (key[length] != '.' || place->param->kind != SIDL_KIND_STRUCT)
        return key[length] == '\0';
    const struct prmi_keyed_place whole = *place;
    for (uint32_t i = 0; i < whole.param->type->field_count; i++) {
        const struct sidl_param *field = &whole.param->type->fields[i];
        *place = (struct prmi_keyed_place){field, (char *)whole.value + field->offset, SIZE_MAX};
        if (field->kind != SIDL_KIND_RARRAY && follow(key + length + 1, place))
            return true;
    }
    return false;
}

static bool locate(struct prmi_keyed *values, const char *key, enum sidl_mode mode,
                   struct prmi_keyed_place *place)
{
    const struct sidl_method *method = values->frame.method;
    const size_t count = method->count + 1U;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t position = pass ? values->next : 0; position < count; position++) {
            /* A reply begins with the result. */
            const size_t i = mode == SIDL_MODE_OUT ? (position + count - 1) % count : position;
            *place = (struct prmi_keyed_place){&method->params[i], values->frame.args[i], i};
            if (!(place->param->mode & mode) || place->param->kind == SIDL_KIND_VOID ||
                (pass ? place->param->flags & SIDL_PARAM_EXTENT : !key || !follow(key, place)))
                continue;
            values->next = position + 1;
            return true;
        }
    }
    return false;
}

static bool travels_as(const struct sidl_param *param, enum sidl_kind kind, int32_t element)
{
    if (param->kind >= SIDL_KIND_ARRAY)
        return kind == SIDL_KIND_ARRAY &&
               (!element || !param->element || element == sidl_param_array_type(param));
    return kind == param->kind || (param->kind == SIDL_KIND_ENUM && kind == SIDL_KIND_LONG) ||
           (param->kind == SIDL_KIND_OBJECT && kind == SIDL_KIND_STRING);
}

bool prmi_keyed_find(struct prmi_keyed *values, const char *key, enum sidl_mode mode, enum sidl_kind kind,
                     int32_t element, struct prmi_keyed_place *place, sidl_BaseInterface *ex)
{
    const char *signature = values->frame.method->signature;
    *ex = NULL;
    if (!locate(values, key, mode, place))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "'%s' has no %s value '%s'.", signature,
                   mode == SIDL_MODE_IN ? "in" : "out", key ? key : "");
    else if (!travels_as(place->param, kind, element))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION, "in '%s', '%s' has another type than the one that is %s.",
                   signature, place->param->name, mode == SIDL_MODE_IN ? "packed" : "unpacked");
    return !*ex;
}
