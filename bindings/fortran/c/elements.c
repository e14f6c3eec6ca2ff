/* Moves one element between Fortran's form and C's. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/fortran/c/call.h"

bool fortran_kind_fits(const struct prmi_fortran_view *view, enum sidl_kind kind)
{
    switch (view->kind) {
    case SIDL_KIND_CHAR:
        return kind == SIDL_KIND_CHAR || kind == SIDL_KIND_STRING;
    case SIDL_KIND_INT:
        return kind == SIDL_KIND_INT || kind == SIDL_KIND_ENUM;
    case SIDL_KIND_LONG:
        return kind == SIDL_KIND_LONG || (kind == SIDL_KIND_OPAQUE && sizeof(void *) == sizeof(int64_t));
    default:
        return view->kind == (int32_t)kind;
    }
}

/* Logicals and enums have 4 bytes or 8. */
static int64_t load_integer(const void *from, size_t size)
{
    int32_t narrow;
    int64_t wide;
    memcpy(size == sizeof narrow ? (void *)&narrow : &wide, from, size);
    return size == sizeof narrow ? narrow : wide;
}

static void store_integer(void *to, size_t size, int64_t wide)
{
    const int32_t narrow = (int32_t)wide;
    memcpy(to, size == sizeof narrow ? (const void *)&narrow : &wide, size);
}

static void put_string(struct slot slot, const char *from, size_t length, char **to)
{
    length = length ? strnlen(from, length) : 0;
    while (length > 0 && from[length - 1] == ' ')
        length--;
    free(*to);
    *to = strndup(length ? from : "", length);
    if (!*to)
        sidl_raise_memory(&slot.call->thrown, "a string");
}

static void put_object(struct slot slot, void *object, void **to)
{
    struct prmi_fortran_call *call = slot.call;
    sidl_BaseInterface thrown = NULL;
    void *cast =
        slot.param->type ? sidl_cast_by_name(object, slot.param->type->name, &thrown) : sidl_retain(object);
    fortran_fail(call, thrown);
    if (object && !cast)
        fortran_complain(slot, "sidl.CastException", "a %s is no %s.", sidl_object_type(object)->name,
                         slot.param->type->name);
    if (object && call->mode != SIDL_MODE_IN && !call->keeps_objects)
        fortran_add_duty(call, (struct duty){.kind = DUTY_REPLACE, .pointer = object});
    sidl_release(*to);
    *to = cast;
}

void fortran_element_put(struct slot slot, const struct prmi_fortran_view *view, const char *from,
                         enum sidl_kind kind, size_t enum_size, void *to)
{
    const size_t size = (size_t)view->size;
    if (kind == SIDL_KIND_BOOL)
        *(sidl_bool *)to = load_integer(from, size) != 0;
    else if (kind == SIDL_KIND_ENUM)
        store_integer(to, enum_size, load_integer(from, size));
    else if (kind == SIDL_KIND_STRING)
        put_string(slot, from, size, to);
    else if (kind == SIDL_KIND_OBJECT)
        put_object(slot, *(void *const *)(const void *)from, to);
    else
        memcpy(to, from, size);
}

void fortran_check_width(struct slot slot, int64_t length, int64_t room)
{
    if (length > room)
        fortran_complain(slot, USAGE_EXCEPTION,
                         "a string of %" PRId64 " characters has come, and the variable has room for %" PRId64
                         ".",
                         length, room);
}

static void get_string(struct slot slot, const char *from, char *to, size_t size)
{
    size_t length = from ? strlen(from) : 0;
    fortran_check_width(slot, (int64_t)length, (int64_t)size);
    length = length > size ? size : length;
    if (length > 0)
        memcpy(to, from, length); // NOLINT(bugprone-not-null-terminated-result): Fortran pads with blanks
    if (size > length)
        memset(to + length, ' ', size - length);
}

void fortran_element_get(struct slot slot, const struct prmi_fortran_view *view, char *to,
                         enum sidl_kind kind, size_t enum_size, const void *from)
{
    const size_t size = (size_t)view->size;
    if (kind == SIDL_KIND_BOOL)
        store_integer(to, size, *(const sidl_bool *)from ? view->truth : 0);
    else if (kind == SIDL_KIND_ENUM)
        store_integer(to, size, load_integer(from, enum_size));
    else if (kind == SIDL_KIND_STRING)
        get_string(slot, *(char *const *)from, to, size);
    else
        memcpy(to, from, size);
    if (kind == SIDL_KIND_OBJECT && slot.call->mode != SIDL_MODE_IN)
        sidl_retain(*(void *const *)from);
}
