/* Puts Fortran's values into a call's arguments, and gets them from there. */
#include <stdlib.h>
#include <string.h>

#include "bindings/fortran/c/call.h"

static bool check_scalar(struct slot slot, const struct prmi_fortran_view *view)
{
    return (view->dimen == 0 && fortran_kind_fits(view, slot.param->kind)) ||
           fortran_complain(slot, USAGE_EXCEPTION,
                            "the value has another type, kind or rank than in the SIDL.");
}

static bool has_same_bounds(const struct sidl__array *a, const struct sidl__array *b)
{
    const size_t size = (size_t)a->d_dimen * sizeof(int32_t);
    return b && a->d_type == b->d_type && a->d_dimen == b->d_dimen &&
           memcmp(a->d_lower, b->d_lower, size) == 0 && memcmp(a->d_upper, b->d_upper, size) == 0;
}

/* Takes the array. A method's inout array that has kept its bounds stays in the caller's memory. Fortran has
 * lost the bounds of an empty one, so that too stays as it came. */
static void store_array(struct slot slot, struct sidl__array *array)
{
    struct sidl__array **old = slot.value;
    const bool may_stay =
        array && !slot.call->frame && !slot.call->level && slot.call->mode == SIDL_MODE_INOUT;
    if (may_stay &&
        (has_same_bounds(array, *old) || (fortran_array_is_empty(array) && fortran_array_is_empty(*old)))) {
        if (!sidl_array_copy(array, *old))
            sidl_raise_memory(&slot.call->thrown, "a string");
        sidl__array_deleteRef(array);
        return;
    }
    sidl__array_deleteRef(*old);
    *old = array;
}

static void put(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view,
                bool may_borrow)
{
    if (!call)
        return;
    const struct slot slot = fortran_slot(call, index);
    const bool borrows = may_borrow && call->frame && !call->level;
    if (call->level)
        call->level->is_put = true;
    if (slot.param->kind == SIDL_KIND_ARRAY)
        store_array(slot, view ? fortran_array_of(slot, view, borrows) : NULL);
    else if (slot.param->kind == SIDL_KIND_RARRAY)
        fortran_rarray_put(slot, view ? fortran_array_of(slot, view, borrows) : NULL);
    else if (view && check_scalar(slot, view))
        fortran_element_put(slot, view, view->first, slot.param->kind,
                            sidl_value_size(slot.param, call->level), slot.value);
}

void prmi_fortran_put(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view)
{
    put(call, index, view, true);
}

void prmi_fortran_put_copy(struct prmi_fortran_call *call, int32_t index,
                           const struct prmi_fortran_view *view)
{
    put(call, index, view, false);
}

void prmi_fortran_hand_over(struct prmi_fortran_call *call, int32_t index,
                            const struct prmi_fortran_view *view, void *owner, void (*release)(void *owner))
{
    const struct slot slot = fortran_slot(call, index);
    struct sidl__array *array = fortran_array_wrap(slot, view, owner, release);
    store_array(slot, array ? array : fortran_array_of(slot, view, false));
    if (!array)
        release(owner);
}

void prmi_fortran_aim(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view)
{
    if (!call)
        return;
    const struct slot slot = fortran_slot(call, index);
    const size_t count = call->method->count + 1U;
    if (!call->places)
        call->places = calloc(count, sizeof *call->places + sizeof *call->widths);
    if (!call->places) {
        sidl_raise_memory(&call->thrown, "a call");
        return;
    }
    call->widths = (int64_t *)(void *)(call->places + count);
    call->widths[slot.index] = view->size;
    if (call->mode == SIDL_MODE_OUT) {
        call->places[slot.index] = (struct prmi_place){fortran_place_of(slot, view), view->lower_count >= 0};
    } else {
        prmi_fortran_put(call, index, view);
        call->places[slot.index].array = *(struct sidl__array **)slot.value;
        sidl__array_addRef(call->places[slot.index].array);
    }
}

/* A new reference to the slot's array, or to one on its rarray. A local caller in C may give any. */
static struct sidl__array *array_in(struct slot slot)
{
    if (slot.param->kind == SIDL_KIND_RARRAY)
        return fortran_rarray_borrow(slot);
    struct sidl__array *array = *(struct sidl__array **)slot.value;
    if (array && slot.param->element &&
        (array->d_dimen != slot.param->dimen || array->d_type != sidl_param_array_type(slot.param))) {
        fortran_complain(slot, USAGE_EXCEPTION, "the array has another type or rank than in the SIDL.");
        return NULL;
    }
    sidl__array_addRef(array);
    return array;
}

struct prmi_fortran_bounds prmi_fortran_bounds_of(struct prmi_fortran_call *call, int32_t index)
{
    if (!call)
        return fortran_bounds(NULL);
    const struct slot slot = fortran_slot(call, index);
    struct sidl__array *array = slot.param->kind >= SIDL_KIND_ARRAY ? array_in(slot) : NULL;
    struct prmi_fortran_bounds bounds = fortran_bounds(array);
    sidl__array_deleteRef(array);
    if (slot.param->kind == SIDL_KIND_STRING && *(char **)slot.value)
        bounds.width = (int64_t)strlen(*(char **)slot.value);
    return bounds;
}

void prmi_fortran_get(struct prmi_fortran_call *call, int32_t index, const struct prmi_fortran_view *view)
{
    if (!call)
        return;
    const struct slot slot = fortran_slot(call, index);
    if (slot.param->kind >= SIDL_KIND_ARRAY) {
        struct sidl__array *array = array_in(slot);
        fortran_array_get(slot, view, array);
        sidl__array_deleteRef(array);
    } else if (check_scalar(slot, view)) {
        fortran_element_get(slot, view, view->first, slot.param->kind,
                            sidl_value_size(slot.param, call->level), slot.value);
    }
}

void *prmi_fortran_elements(struct prmi_fortran_call *call, int32_t index)
{
    static max_align_t nothing;
    struct sidl__array *array = array_in(fortran_slot(call, index));
    void *elements = sidl_array_first(array);
    if (!fortran_array_is_empty(array) && !sidl__array_isColumnOrder(array)) {
        struct sidl__array *dense = sidl_ordered_array(array, 0, sidl_column_major_order, &call->thrown);
        const struct duty duty = {call->mode == SIDL_MODE_IN ? DUTY_DROP : DUTY_COPY_BACK, dense, array,
                                  NULL};
        elements = sidl_array_first(dense);
        if (!fortran_add_duty(call, duty))
            sidl__array_deleteRef(dense);
    }
    sidl__array_deleteRef(array);
    return elements ? elements : &nothing;
}
