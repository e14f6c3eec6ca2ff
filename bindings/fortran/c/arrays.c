/* Makes SIDL arrays of Fortran's, and copies them back. */
#include <inttypes.h>
#include <string.h>

#include "bindings/fortran/c/call.h"

enum { DIMS = SIDL_MAX_ARRAY_DIMENSION };

/* A view in the terms of a SIDL array. */
struct shape {
    enum sidl_kind kind;
    int32_t type, dimen;
    int32_t lower[DIMS], upper[DIMS], stride[DIMS];
    bool is_direct; /* C can use the memory as it is */
};

bool fortran_view_is_empty(const struct prmi_fortran_view *view)
{
    for (int32_t dim = 0; dim < view->dimen && dim < DIMS; dim++)
        if (view->length[dim] == 0)
            return true;
    return false;
}

static bool has_c_elements(const struct prmi_fortran_view *view, enum sidl_kind kind)
{
    if (kind == SIDL_KIND_BOOL)
        return view->size == sizeof(sidl_bool) && view->truth == 1;
    return kind < SIDL_KIND_STRING;
}

static bool check_type(struct slot slot, const struct prmi_fortran_view *view, enum sidl_kind kind)
{
    if (view->dimen < 1 || view->dimen > DIMS)
        return fortran_complain(slot, USAGE_EXCEPTION, "it needs an array of rank 1 to %d, and got rank %d.",
                                DIMS, view->dimen);
    if (slot.param->dimen && view->dimen != slot.param->dimen)
        return fortran_complain(slot, USAGE_EXCEPTION, "it needs an array of rank %d, and got rank %d.",
                                slot.param->dimen, view->dimen);
    if (view->lower_count >= 0 && view->lower_count != view->dimen)
        return fortran_complain(slot, USAGE_EXCEPTION, "an array of rank %d has %d lower bounds.",
                                view->dimen, view->lower_count);
    if (!fortran_view_is_empty(view) && !fortran_kind_fits(view, kind))
        return fortran_complain(slot, USAGE_EXCEPTION,
                                "the elements have another type or kind than in the SIDL.");
    return true;
}

static bool measure(struct slot slot, const struct prmi_fortran_view *view, struct shape *shape)
{
    const enum sidl_kind kind = slot.param->element ? slot.param->element : (enum sidl_kind)view->kind;
    if (!check_type(slot, view, kind))
        return false;
    const bool is_empty = fortran_view_is_empty(view);
    *shape = (struct shape){.kind = kind,
                            .type = (int32_t)(kind == SIDL_KIND_ENUM ? SIDL_KIND_LONG : kind),
                            .dimen = view->dimen,
                            .is_direct = !is_empty && has_c_elements(view, kind)};
    int64_t dense = 1;
    for (int32_t dim = 0; dim < view->dimen; dim++) {
        const int64_t lower = view->lower[dim], length = view->length[dim];
        if (length > INT32_MAX || lower <= INT32_MIN || lower > INT32_MAX || lower + length - 1 > INT32_MAX)
            return fortran_complain(slot, USAGE_EXCEPTION,
                                    "%" PRId64 " indices from %" PRId64 " do not fit 32 bits. Use a part.",
                                    length, lower);
        shape->lower[dim] = (int32_t)lower;
        shape->upper[dim] = (int32_t)(lower + length - 1);
        if (!shape->is_direct)
            continue;
        /* A dimension of one element has no step of its own, so it gets that of a dense array. */
        const int64_t stride = length > 1 ? view->step[dim] / view->size : dense;
        shape->is_direct = view->step[dim] % view->size == 0 && stride >= -INT32_MAX && stride <= INT32_MAX;
        shape->stride[dim] = (int32_t)stride;
        dense = dense * length <= INT32_MAX ? dense * length : 1;
    }
    return true;
}

static void walk(struct slot slot, const struct prmi_fortran_view *view, enum sidl_kind kind,
                 const struct sidl__array *array, bool is_put)
{
    if (fortran_view_is_empty(view))
        return;
    const int64_t size = (int64_t)sidl_array_element_size(array->d_type);
    int64_t position[DIMS] = {0}, in_fortran = 0, in_c = 0;
    for (int32_t dim = 0; dim < view->dimen;) {
        char *element = view->size ? view->first + in_fortran : NULL;
        char *own = (char *)sidl_array_first(array) + in_c * size;
        if (is_put)
            fortran_element_put(slot, view, element, kind, sizeof(int64_t), own);
        else
            fortran_element_get(slot, view, element, kind, sizeof(int64_t), own);
        for (dim = 0; dim < view->dimen; dim++) {
            const bool wraps = ++position[dim] == view->length[dim];
            const int64_t move = wraps ? 1 - view->length[dim] : 1;
            in_fortran += move * view->step[dim];
            in_c += move * array->d_stride[dim];
            if (!wraps)
                break;
            position[dim] = 0;
        }
    }
}

static struct sidl__array *or_complain(struct slot slot, struct sidl__array *array)
{
    if (!array)
        fortran_complain(slot, "sidl.MemAllocException", "out of memory for an array.");
    return array;
}

static struct sidl__array *borrow(struct slot slot, const struct prmi_fortran_view *view,
                                  const struct shape *shape)
{
    return or_complain(slot, sidl_array_borrow(shape->type, view->first, shape->dimen, shape->lower,
                                               shape->upper, shape->stride));
}

static struct sidl__array *create(struct slot slot, const struct shape *shape)
{
    return or_complain(slot, sidl_array_create(shape->type, shape->dimen, shape->lower, shape->upper,
                                               sidl_column_major_order));
}

struct sidl__array *fortran_array_of(struct slot slot, const struct prmi_fortran_view *view, bool borrows)
{
    struct shape shape;
    if (!measure(slot, view, &shape))
        return NULL;
    if (shape.is_direct && borrows)
        return borrow(slot, view, &shape);
    struct sidl__array *array = create(slot, &shape);
    if (array && shape.is_direct) {
        struct sidl__array *source = borrow(slot, view, &shape);
        sidl_array_copy(source, array);
        sidl__array_deleteRef(source);
    } else if (array) {
        walk(slot, view, shape.kind, array, true);
    }
    return array;
}

struct sidl__array *fortran_place_of(struct slot slot, const struct prmi_fortran_view *view)
{
    struct shape shape;
    if (slot.param->element != SIDL_KIND_STRING && slot.param->element != SIDL_KIND_OBJECT)
        return fortran_array_of(slot, view, true);
    return measure(slot, view, &shape) ? create(slot, &shape) : NULL;
}

struct sidl__array *fortran_array_wrap(struct slot slot, const struct prmi_fortran_view *view, void *owner,
                                       void (*release)(void *owner))
{
    struct shape shape;
    if (!measure(slot, view, &shape) || !shape.is_direct)
        return NULL;
    return sidl_array_wrap(shape.type, view->first, shape.dimen, shape.lower, shape.upper, shape.stride,
                           owner, release);
}

static bool check_lengths(struct slot slot, const struct prmi_fortran_view *view, const struct shape *shape,
                          const struct sidl__array *array)
{
    if (array->d_type != shape->type || array->d_dimen != shape->dimen)
        return fortran_complain(slot, USAGE_EXCEPTION, "an array of another type or rank has come.");
    for (int32_t dim = 0; dim < shape->dimen; dim++)
        if (sidlLength(array, dim) != view->length[dim])
            return fortran_complain(slot, "sidl.prmi.LayoutException",
                                    "%d elements have come in dimension %d, and the variable has %" PRId64
                                    ".",
                                    sidlLength(array, dim), dim + 1, view->length[dim]);
    return true;
}

bool fortran_array_is_empty(const struct sidl__array *array)
{
    for (int32_t dim = 0; array && dim < array->d_dimen; dim++)
        if (sidlLength(array, dim) <= 0)
            return true;
    return !array;
}

void fortran_array_get(struct slot slot, const struct prmi_fortran_view *view, struct sidl__array *array)
{
    struct shape shape;
    if (!array || (fortran_array_is_empty(array) && fortran_view_is_empty(view)) ||
        !measure(slot, view, &shape) || !check_lengths(slot, view, &shape, array))
        return;
    /* C's truth is any value but 0, so even logicals that have arrived in place need the walk. */
    if (!shape.is_direct || shape.kind == SIDL_KIND_BOOL) {
        walk(slot, view, shape.kind, array, false);
        return;
    }
    const size_t size = (size_t)shape.dimen * sizeof(int32_t);
    if (sidl_array_first(array) == view->first && memcmp(array->d_stride, shape.stride, size) == 0)
        return;
    memcpy(shape.lower, array->d_lower, size);
    memcpy(shape.upper, array->d_upper, size);
    struct sidl__array *target = borrow(slot, view, &shape);
    sidl_array_copy(array, target);
    sidl__array_deleteRef(target);
}

static int64_t longest_string(const struct sidl__array *array, char *const *first, int32_t dimen)
{
    if (dimen == 0)
        return *first ? (int64_t)strlen(*first) : 0;
    int64_t longest = 0;
    for (ptrdiff_t i = 0; i < sidlLength(array, dimen - 1); i++) {
        const int64_t length = longest_string(array, first + i * array->d_stride[dimen - 1], dimen - 1);
        longest = length > longest ? length : longest;
    }
    return longest;
}

struct prmi_fortran_bounds fortran_bounds(const struct sidl__array *array)
{
    struct prmi_fortran_bounds bounds = {.kind = sidl__array_type(array), .dimen = sidl__array_dimen(array)};
    for (int32_t dim = 0; dim < DIMS; dim++) {
        bounds.lower[dim] = dim < bounds.dimen ? array->d_lower[dim] : 1;
        bounds.upper[dim] = dim < bounds.dimen ? array->d_upper[dim] : 0;
        bounds.length[dim] = sidl__array_length(array, dim);
    }
    if (bounds.kind == SIDL_KIND_STRING && !fortran_array_is_empty(array))
        bounds.width = longest_string(array, sidl_array_first(array), array->d_dimen);
    return bounds;
}

static char *pack(const struct prmi_fortran_view *view, int32_t dimen, const char *from, char *to)
{
    if (dimen == 0)
        return (char *)memcpy(to, from, (size_t)view->size) + view->size;
    for (int64_t i = 0; i < view->length[dimen - 1]; i++)
        to = pack(view, dimen - 1, from + i * view->step[dimen - 1], to);
    return to;
}

void prmi_fortran_pack(struct prmi_fortran_view *view, void *copy)
{
    if (view->first && view->dimen <= DIMS)
        pack(view, view->dimen, view->first, copy);
    for (int32_t dim = 0; dim < DIMS; dim++)
        view->step[dim] = dim ? view->step[dim - 1] * view->length[dim - 1] : view->size;
}
