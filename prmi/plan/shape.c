/* Measures the arrays that a side gives, and creates those that it receives. */
#include "prmi/plan/shape.h"

#include <inttypes.h>

#include "prmi/cohort/fault.h"
#include "prmi/wire/method.h"
#include "sidl/runtime/base/settings.h"
#include "sidl/runtime/io/blocks.h"
#include "sidl_dynamic.h"

void prmi_shape_put(struct sidl_buffer *to, const struct redist_shape *shape)
{
    const size_t size = (size_t)shape->dims * sizeof(int64_t);
    sidl_put_u8(to, (uint8_t)shape->dims);
    sidl_put_u8(to, (uint8_t)shape->has_global);
    sidl_put_u8(to, shape->has_indices);
    sidl_put(to, shape->lower, size);
    sidl_put(to, shape->length, size);
    sidl_put(to, shape->global_lower, shape->has_global ? size : 0);
    sidl_put(to, shape->global_upper, shape->has_global ? size : 0);
}

void prmi_shape_get(struct sidl_reader *from, struct redist_shape *shape)
{
    *shape = (struct redist_shape){0};
    const uint8_t dims = sidl_get_u8(from);
    shape->has_global = sidl_get_u8(from) != 0;
    shape->has_indices = sidl_get_u8(from) != 0;
    from->failed |= dims > REDIST_MAX_DIMS;
    if (from->failed)
        return;
    const size_t size = dims * sizeof(int64_t);
    shape->dims = dims;
    sidl_get(from, shape->lower, size);
    sidl_get(from, shape->length, size);
    sidl_get(from, shape->global_lower, shape->has_global ? size : 0);
    sidl_get(from, shape->global_upper, shape->has_global ? size : 0);
}

static bool is_empty(const struct redist_shape *shape)
{
    for (int32_t d = 0; d < shape->dims; d++) {
        if (shape->length[d] == 0)
            return true;
    }
    return shape->dims == 0;
}

bool prmi_same_lengths(const struct redist_shape *a, const struct redist_shape *b)
{
    if (is_empty(a) && is_empty(b))
        return true;
    return a->dims == b->dims && memcmp(a->length, b->length, (size_t)a->dims * sizeof(int64_t)) == 0;
}

struct redist_shape prmi_shape_of(const struct sidl__array *array)
{
    struct redist_shape shape = {.dims = array ? array->d_dimen : 0};
    for (int32_t d = 0; d < shape.dims; d++) {
        const int64_t length = (int64_t)array->d_upper[d] - array->d_lower[d] + 1;
        shape.lower[d] = array->d_lower[d];
        shape.length[d] = length > 0 ? length : 0;
    }
    return shape;
}

struct redist_view prmi_view_of(const struct sidl__array *array)
{
    struct redist_view view = {0};
    if (!array)
        return view;
    view.first = sidl_array_first(array);
    view.element_size = sidl_array_element_size(array->d_type);
    double bytes = (double)view.element_size;
    for (int32_t d = 0; d < array->d_dimen; d++) {
        view.stride[d] = array->d_stride[d];
        bytes *= sidlLength(array, d);
    }
    view.streaming = bytes >= PRMI_STREAMED_BYTES;
    return view;
}

static bool measure_rarray(const struct sidl_param *param, void *first, void *const args[],
                           struct redist_shape *shape, struct redist_view *view, struct sidl_buffer *faults)
{
    *shape = (struct redist_shape){.dims = param->dimen};
    *view = (struct redist_view){first, sidl_array_element_size(sidl_param_array_type(param)), {0}, false};
    int64_t stride = 1;
    for (size_t d = 0; d < param->dimen; d++) {
        shape->length[d] = sidl_rarray_length(param, d, args);
        view->stride[d] = stride;
        if (shape->length[d] < 0 || __builtin_mul_overflow(stride, shape->length[d], &stride)) {
            prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                           "argument '%s': its length in dimension %zu is %" PRId64 ".", param->name, d,
                           shape->length[d]);
            return false;
        }
    }
    if (!first)
        *shape = (struct redist_shape){0};
    return true;
}

static bool measure_array(const struct sidl_param *param, const struct sidl__array *array,
                          struct redist_shape *shape, struct redist_view *view, struct sidl_buffer *faults)
{
    *shape = prmi_shape_of(array);
    *view = prmi_view_of(array);
    if (array && array->d_dimen != param->dimen)
        prmi_fault_say(faults, PRMI_FAULT_LAYOUT, "argument '%s': the array has %d dimensions, not %d.",
                       param->name, array->d_dimen, param->dimen);
    else if (array && array->d_type != sidl_param_array_type(param))
        prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                       "argument '%s': the array has elements of another type than the SIDL declares.",
                       param->name);
    else
        return true;
    return false;
}

bool prmi_measure_one(const struct sidl_param *param, const void *value, void *const args[],
                      struct redist_shape *shape, struct redist_view *view, struct sidl_buffer *faults)
{
    void *pointer = *(void *const *)value;
    return param->kind == SIDL_KIND_RARRAY ? measure_rarray(param, pointer, args, shape, view, faults)
                                           : measure_array(param, pointer, shape, view, faults);
}

bool prmi_measure(const struct sidl_method *method, void *const args[], enum sidl_mode mode,
                  struct redist_shape shapes[], struct redist_view views[], struct sidl_buffer *faults)
{
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        if (prmi_moves(param, mode) && !prmi_measure_one(param, args[i], args, &shapes[i], &views[i], faults))
            return false;
    }
    for (size_t i = 0; i <= method->count; i++) {
        const size_t primal = prmi_primal(method, i);
        if (primal != i && prmi_moves(&method->params[i], mode) &&
            !prmi_same_lengths(&shapes[i], &shapes[primal])) {
            prmi_fault_say(faults, PRMI_FAULT_LAYOUT, "argument '%s': it must have the lengths of '%s'.",
                           method->params[i].name, method->params[primal].name);
            return false;
        }
    }
    return true;
}

struct sidl__array *prmi_array_create(const struct sidl_param *param, const struct redist_shape *shape,
                                      bool zeroed, struct sidl_buffer *faults)
{
    const bool raw = param->kind == SIDL_KIND_RARRAY;
    const int32_t type = sidl_param_array_type(param);
    int32_t lower[REDIST_MAX_DIMS] = {0};
    int32_t upper[REDIST_MAX_DIMS] = {0};
    size_t size = sidl_array_element_size(type);
    for (size_t d = 0; d < param->dimen; d++) {
        if (shape->length[d] > INT32_MAX || __builtin_mul_overflow(size, (size_t)shape->length[d], &size)) {
            prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                           "argument '%s': one rank would hold %" PRId64
                           " indices of dimension %zu, which is "
                           "too many for an array.",
                           param->name, shape->length[d], d);
            return NULL;
        }
        lower[d] = raw ? 0 : (int32_t)shape->lower[d];
        upper[d] = (int32_t)(lower[d] + shape->length[d] - 1);
    }
    if (size > sidl_settings()->max_array_bytes) {
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL,
                       "argument '%s': one rank would hold %zu bytes, and PRMI_MAX_ARRAY_BYTES is %zu.",
                       param->name, size, sidl_settings()->max_array_bytes);
        return NULL;
    }
    void *memory = sidl_block_take(size);
    const int ordering = raw ? sidl_column_major_order : param->ordering;
    struct sidl__array *array =
        memory ? sidl_array_adopt(type, param->dimen, lower, upper, ordering, memory, sidl_block_give) : NULL;
    if (!array) {
        sidl_block_give(memory);
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "argument '%s': out of memory for an array of %zu bytes.",
                       param->name, size);
    } else if (zeroed) {
        prmi_array_clear(array);
    }
    return array;
}

void prmi_array_clear(struct sidl__array *array)
{
    size_t size = sidl_array_element_size(array->d_type);
    for (int32_t dim = 0; dim < array->d_dimen; dim++)
        size *= (size_t)sidlLength(array, dim);
    if (size > 0)
        memset(sidl_array_first(array), 0, size);
}
