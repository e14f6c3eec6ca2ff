/* Storage for the values of one call. */
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/marshal/value.h"
#include "sidl/runtime/object/object.h"

static size_t cells_of(const struct sidl_param *param)
{
    return param->kind == SIDL_KIND_STRUCT ? param->type->size / sizeof(max_align_t) + 1 : 1;
}

/* False, with nothing harmed, if the values need more than `room` cells. */
static inline bool lay_out(struct sidl_frame *frame, const struct sidl_method *method, max_align_t *values,
                           size_t room)
{
    const struct sidl_param *params = method->params;
    void **args = frame->args;
    struct sidl__array **rarrays = frame->rarrays;
    uint32_t kinds = 0;
    for (size_t i = 0, count = method->count + 1U; i < count; i++) {
        const size_t cells = cells_of(&params[i]);
        if (cells > room)
            return false;
        kinds |= UINT32_C(1) << params[i].kind;
        args[i] = values;
        rarrays[i] = NULL;
        memset(values, 0, sizeof *values);
        if (cells > 1)
            memset(values, 0, cells * sizeof *values);
        values += cells;
        room -= cells;
    }
    frame->method = method;
    frame->kinds = kinds;
    return true;
}

__attribute__((noinline)) static bool spill(struct sidl_frame *frame, const struct sidl_method *method,
                                            sidl_BaseInterface *ex)
{
    const size_t count = method->count + 1U;
    size_t cells = 0;
    for (size_t i = 0; i < count; i++)
        cells += cells_of(&method->params[i]);
    max_align_t *values = frame->spill = malloc(cells * sizeof *values + 2 * count * sizeof(void *));
    if (!values) {
        frame->method = NULL;
        sidl_raise_memory(ex, "the arguments of a call");
        return false;
    }
    frame->args = (void **)(values + cells);
    frame->rarrays = (struct sidl__array **)(frame->args + count);
    return lay_out(frame, method, values, cells);
}

bool sidl_frame_open(struct sidl_frame *frame, const struct sidl_method *method, sidl_BaseInterface *ex)
{
    frame->args = frame->inline_args;
    frame->rarrays = frame->inline_rarrays;
    frame->spill = NULL;
    frame->blocks = NULL;
    return lay_out(frame, method, frame->inline_values, SIDL_FRAME_INLINE) || spill(frame, method, ex);
}

int64_t sidl_rarray_length(const struct sidl_param *param, size_t dim, void *const args[])
{
    const struct sidl_extent *extent = &param->extents[dim];
    const int32_t variable = extent->variable >= 0 && args ? *(const int32_t *)args[extent->variable] : 0;
    return sidl_extent_length(extent, variable);
}

void sidl_frame_set_rarray(struct sidl_frame *frame, size_t index, struct sidl__array *array,
                           sidl_BaseInterface *ex)
{
    const struct sidl_param *param = &frame->method->params[index];
    if (array && array->d_type != sidl_param_array_type(param)) {
        sidl_raise(ex, "sidl.PreViolation", "%s: the rarray '%s' was given an array of another element type.",
                   frame->method->name, param->name);
        sidl__array_deleteRef(array);
        return;
    }
    sidl__array_deleteRef(frame->rarrays[index]);
    frame->rarrays[index] = sidl_ordered_array(array, param->dimen, sidl_column_major_order, ex);
    sidl__array_deleteRef(array);
    array = frame->rarrays[index];
    if (!array) {
        sidl_raise(ex, "sidl.rmi.ProtocolException", "%s: the rarray '%s' is missing.", frame->method->name,
                   param->name);
        return;
    }
    *(void **)frame->args[index] = sidl_array_first(array);
    for (int dim = 0; dim < param->dimen; dim++) {
        const struct sidl_extent *extent = &param->extents[dim];
        if (extent->variable >= 0 && extent->scale != 0 &&
            sidl_rarray_length(param, (size_t)dim, frame->args) != sidlLength(array, dim))
            *(int32_t *)frame->args[extent->variable] =
                SIDL_SOLVE_EXTENT(sidlLength(array, dim), extent->scale, extent->offset, extent->divisor);
    }
}

/* A method trusts its extents. */
__attribute__((noinline)) static void check_rarray(const struct sidl_frame *frame, size_t index,
                                                   sidl_BaseInterface *ex)
{
    const struct sidl_param *param = &frame->method->params[index];
    for (int32_t dim = 0; dim < param->dimen; dim++) {
        const int32_t length = sidl__array_length(frame->rarrays[index], dim);
        const int64_t extent = sidl_rarray_length(param, (size_t)dim, frame->args);
        if (length != extent)
            sidl_raise(ex,
                       param->flags & SIDL_PARAM_PARALLEL ? "sidl.prmi.LayoutException"
                                                          : "sidl.rmi.ProtocolException",
                       "%s, argument '%s': dimension %d has %d elements here, but its extent comes to %lld. "
                       "Rarrays that share an extent must have lengths to match.",
                       frame->method->name, param->name, dim, length, (long long)extent);
    }
}

inline void sidl_frame_check(const struct sidl_frame *frame, sidl_BaseInterface *ex)
{
    if (!(frame->kinds & UINT32_C(1) << SIDL_KIND_RARRAY))
        return;
    for (size_t i = 0; i < frame->method->count; i++)
        if (frame->method->params[i].kind == SIDL_KIND_RARRAY)
            check_rarray(frame, i, ex);
}

void sidl_clear_results(const struct sidl_method *method, void *const args[])
{
    for (size_t i = 0; i <= method->count; i++)
        if (method->params[i].mode == SIDL_MODE_OUT && method->params[i].kind != SIDL_KIND_VOID && args[i])
            memset(args[i], 0, sidl_value_size(&method->params[i], false));
}

void sidl_discard_results(const struct sidl_method *method, void *const args[])
{
    for (size_t i = 0; i <= method->count; i++)
        if (method->params[i].mode == SIDL_MODE_OUT)
            sidl_discard(method->params[i].kind, method->params[i].type, args[i]);
}

void sidl_frame_run(struct sidl_frame *frame, void *self, sidl_BaseInterface *ex)
{
    const struct sidl_method *method = frame->method;
    sidl_frame_check(frame, ex);
    if (!*ex && sidl_has_thunk(method))
        method->thunk(self, frame->args, ex);
    else if (!*ex)
        sidl_call_any(self, method, frame->args, ex);
    if (*ex)
        sidl_clear_results(method, frame->args);
}

__attribute__((noinline)) static void release_values(const struct sidl_frame *frame)
{
    for (size_t i = 0; i <= frame->method->count; i++) {
        const struct sidl_param *param = &frame->method->params[i];
        if (param->kind == SIDL_KIND_RARRAY)
            sidl__array_deleteRef(frame->rarrays[i]);
        else if (param->kind >= SIDL_KIND_STRING)
            sidl_discard(param->kind, param->type, frame->args[i]);
    }
    marshal_free_blocks(frame->blocks);
    free(frame->spill);
}

void sidl_frame_close(struct sidl_frame *frame)
{
    if (frame->method && (frame->kinds >> SIDL_KIND_STRING || frame->spill))
        release_values(frame);
    frame->method = NULL;
}
