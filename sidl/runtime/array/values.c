/* What generated code does with values: it sets up, copies and releases structs, and puts arrays in order. */
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/array/array.h"

static bool is_pointer(const struct sidl_param *field)
{
    return field->kind == SIDL_KIND_OPAQUE || field->kind == SIDL_KIND_STRING ||
           field->kind == SIDL_KIND_OBJECT || field->kind == SIDL_KIND_ARRAY ||
           (field->kind == SIDL_KIND_RARRAY && !sidl_rarray_is_inline(field));
}

void sidl_struct_init(const struct sidl_type *type, void *value)
{
    for (uint32_t i = 0; value && i < type->field_count; i++) {
        const struct sidl_param *field = &type->fields[i];
        if (field->kind == SIDL_KIND_STRUCT)
            sidl_struct_init(field->type, (char *)value + field->offset);
        else if (is_pointer(field))
            sidl_store_pointer((char *)value + field->offset, NULL);
    }
}

void sidl_discard(enum sidl_kind kind, const struct sidl_type *type, void *value)
{
    switch (kind) {
    case SIDL_KIND_STRING:
        free(sidl_load_pointer(value));
        break;
    case SIDL_KIND_OBJECT:
        sidl_release(sidl_load_pointer(value));
        break;
    case SIDL_KIND_ARRAY:
        sidl__array_deleteRef(sidl_load_pointer(value));
        break;
    case SIDL_KIND_STRUCT:
        for (uint32_t i = 0; i < type->field_count; i++)
            sidl_discard(type->fields[i].kind, type->fields[i].type, (char *)value + type->fields[i].offset);
        return;
    default:
        return;
    }
    sidl_store_pointer(value, NULL);
}

void sidl_struct_destroy(const struct sidl_type *type, void *value, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (value)
        sidl_discard(SIDL_KIND_STRUCT, type, value);
}

/* Gives a struct that was copied byte for byte its own strings and references. False if memory ran out; what
 * could not be copied is then NULL. */
static bool own_fields(const struct sidl_type *type, char *value)
{
    bool is_whole = true;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const struct sidl_param *field = &type->fields[i];
        char *place = value + field->offset;
        void *shared = is_pointer(field) ? sidl_load_pointer(place) : NULL;
        if (field->kind == SIDL_KIND_STRUCT)
            is_whole = own_fields(field->type, place) && is_whole;
        else if (field->kind == SIDL_KIND_OBJECT)
            sidl_retain(shared);
        else if (shared && field->kind == SIDL_KIND_STRING)
            sidl_store_pointer(place, strdup(shared));
        else if (shared && field->kind == SIDL_KIND_ARRAY)
            sidl_store_pointer(place, sidl__array_smartCopy(shared));
        if (shared && !sidl_load_pointer(place))
            is_whole = false;
    }
    return is_whole;
}

void sidl_struct_copy(const struct sidl_type *type, const void *from, void *to, sidl_BaseInterface *ex)
{
    *ex = NULL;
    if (!from || !to || from == to)
        return;
    memcpy(to, from, type->size);
    if (!own_fields(type, to)) {
        sidl_discard(SIDL_KIND_STRUCT, type, to);
        sidl_raise_memory(ex, "the copy of a struct");
    }
}

void *sidl_ordered_array(void *array, int32_t dimen, int ordering, sidl_BaseInterface *ex)
{
    if (!array || (dimen != 0 && sidlArrayDim(array) != dimen))
        return NULL;
    struct sidl__array *ordered = sidl_array_ensure(array, sidlArrayDim(array), ordering);
    if (!ordered)
        sidl_raise_memory(ex, "a copy of an array in the order that its method declares");
    return ordered;
}

void sidl_reorder_array(void *value, int32_t dimen, int ordering, sidl_BaseInterface *ex)
{
    struct sidl__array *array = sidl_load_pointer(value);
    sidl_store_pointer(value, sidl_ordered_array(array, dimen, ordering, ex));
    sidl__array_deleteRef(array);
}
