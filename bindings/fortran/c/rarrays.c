/* Rarrays, whose lengths are other arguments or fields; and the structs that may hold them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "bindings/fortran/c/call.h"

static int64_t extent_of(struct slot slot, int32_t dim)
{
    const struct level *level = slot.call->level;
    if (!level)
        return sidl_rarray_length(slot.param, (size_t)dim, slot.call->args);
    const struct sidl_extent *extent = &slot.param->extents[dim];
    int32_t variable = 0;
    if (extent->variable >= 0)
        memcpy(&variable, level->value + level->param->type->fields[extent->variable].offset,
               sizeof variable);
    return sidl_extent_length(extent, variable);
}

static bool lies_in_struct(struct slot slot)
{
    for (int32_t dim = 0; dim < slot.param->dimen; dim++)
        if (slot.param->extents[dim].variable >= 0)
            return false;
    return slot.call->level != NULL;
}

static void *elements_of(struct slot slot)
{
    return lies_in_struct(slot) ? slot.value : *(void **)slot.value;
}

/* -1 if an extent is negative, or they are too many. */
static int64_t count_of(struct slot slot)
{
    int64_t count = 1;
    for (int32_t dim = 0; dim < slot.param->dimen; dim++) {
        const int64_t length = extent_of(slot, dim);
        if (length < 0 || length > INT32_MAX || count > INT32_MAX)
            return -1;
        count *= length;
    }
    return count;
}

struct sidl__array *fortran_rarray_borrow(struct slot slot)
{
    const int64_t count = count_of(slot);
    if (count < 0 || (count > 0 && !elements_of(slot))) {
        fortran_complain(slot, USAGE_EXCEPTION, "the rarray is NULL, or an extent is negative or too large.");
        return NULL;
    }
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION],
        stride[SIDL_MAX_ARRAY_DIMENSION];
    for (int32_t dim = 0; dim < slot.param->dimen; dim++) {
        lower[dim] = 1;
        upper[dim] = (int32_t)extent_of(slot, dim);
        stride[dim] = dim ? stride[dim - 1] * upper[dim - 1] : 1;
    }
    struct sidl__array *array =
        sidl_array_borrow(slot.param->element, elements_of(slot), slot.param->dimen, lower, upper, stride);
    if (!array)
        sidl_raise_memory(&slot.call->thrown, "an rarray");
    return array;
}

static bool check_extents(struct slot slot, const struct sidl__array *array)
{
    for (int32_t dim = 0; dim < slot.param->dimen; dim++)
        if (sidl__array_length(array, dim) != extent_of(slot, dim) && (array || count_of(slot) != 0))
            return fortran_complain(slot, USAGE_EXCEPTION,
                                    "it has %d elements in dimension %d, but its extent comes to %" PRId64
                                    ".",
                                    sidl__array_length(array, dim), dim + 1, extent_of(slot, dim));
    return true;
}

void fortran_check_rarrays(struct prmi_fortran_call *call)
{
    for (int32_t i = 0; i < call->method->count; i++)
        if (call->method->params[i].kind == SIDL_KIND_RARRAY && call->frame->rarrays[i])
            check_extents(fortran_slot(call, i + 1), call->frame->rarrays[i]);
}

void fortran_rarray_put(struct slot slot, struct sidl__array *array)
{
    if (slot.call->level)
        slot.call->level->fields[slot.index].given = array;
    else if (array)
        sidl_frame_set_rarray(slot.call->frame, slot.index, array, &slot.call->thrown);
}

bool prmi_fortran_enter(struct prmi_fortran_call *call, int32_t index, const char *type)
{
    if (!call)
        return false;
    const struct slot slot = fortran_slot(call, index);
    if (slot.param->kind != SIDL_KIND_STRUCT || strcmp(slot.param->type->name, type) != 0)
        return fortran_complain(slot, USAGE_EXCEPTION, "it is no %s in the SIDL.", type);
    const uint32_t count = slot.param->type->field_count;
    struct level *level = calloc(1, sizeof *level + count * sizeof *level->fields);
    if (!level)
        return fortran_complain(slot, "sidl.MemAllocException", "out of memory for a struct.");
    level->param = slot.param;
    level->value = slot.value;
    level->outer = call->level;
    call->level = level;
    for (uint32_t i = 0; i < count; i++) {
        const struct slot field = fortran_slot(call, (int32_t)i + 1);
        if (field.param->kind == SIDL_KIND_RARRAY && elements_of(field))
            level->fields[i].room = count_of(field);
    }
    return true;
}

/* A caller's struct points into the copy. A method writes to the memory that its caller has given. */
static void settle_rarray(struct slot slot, struct rarray_field field)
{
    struct prmi_fortran_call *call = slot.call;
    if (!check_extents(slot, field.given))
        return;
    if (call->frame && !lies_in_struct(slot)) {
        if (fortran_add_duty(call, (struct duty){.kind = DUTY_DROP, .pointer = field.given})) {
            sidl__array_addRef(field.given);
            *(void **)slot.value = sidl_array_first(field.given);
        }
    } else if (count_of(slot) > field.room) {
        fortran_complain(slot, USAGE_EXCEPTION, "an rarray cannot grow beyond its caller's memory.");
    } else if (count_of(slot) > 0) {
        memcpy(elements_of(slot), sidl_array_first(field.given),
               (size_t)count_of(slot) * sidl_array_element_size(slot.param->element));
    }
}

void prmi_fortran_leave(struct prmi_fortran_call *call)
{
    struct level *level = call->level;
    for (uint32_t i = 0; i < level->param->type->field_count; i++) {
        const struct slot slot = fortran_slot(call, (int32_t)i + 1);
        if (slot.param->kind == SIDL_KIND_RARRAY && level->is_put)
            settle_rarray(slot, level->fields[i]);
        sidl__array_deleteRef(level->fields[i].given);
    }
    call->level = level->outer;
    free(level);
}
