/* Checks a group call's markers, and moves values between them and the calls. */
#include "prmi/by_name/markers.h"

#include <inttypes.h>
#include <prmi_binding.h>
#include <stdlib.h>
#include <string.h>

#include "prmi/cohort/fault.h"
#include "prmi/wire/operators.h"
#include "sidl/runtime/object/text.h"
#include "sidl_String.h"

static const char *const role_names[] = {"", "prmi_same", "prmi_each", "prmi_gather", "prmi_reduce"};

static bool is_list(const struct prmi_marker *marker)
{
    return marker->role == PRMI_ROLE_EACH || marker->role == PRMI_ROLE_GATHER;
}

int64_t prmi_markers_calls(const struct prmi_marker markers[], const char *method, int32_t size,
                           sidl_BaseInterface *ex)
{
    const struct prmi_marker *dealt = NULL;
    for (const struct prmi_marker *marker = markers; marker->role; marker++) {
        if (marker->role == PRMI_ROLE_EACH && dealt && marker->count != dealt->count)
            sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                       "%s: one prmi_each has %" PRId64 " values and another %" PRId64 ".", method,
                       dealt->count, marker->count);
        dealt = marker->role == PRMI_ROLE_EACH ? marker : dealt;
    }
    const int64_t calls = dealt && dealt->count > size ? dealt->count : size;
    for (const struct prmi_marker *marker = markers; marker->role; marker++)
        if (size == 0 && (calls > 0 || marker->role == PRMI_ROLE_REDUCE))
            sidl_raise(ex, PRMI_RANK_EXCEPTION, "%s: the group has no members.", method);
        else if (is_list(marker) && marker->count < calls)
            sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                       "%s: %s has %" PRId64 " values, too few for %" PRId64 " calls.", method,
                       role_names[marker->role], marker->count, calls);
        else if (!marker->values && calls > 0)
            sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s: %s was given NULL.", method, role_names[marker->role]);
    return calls;
}

static int c_type_of(const struct sidl_param *param)
{
    switch (param->kind) {
    case SIDL_KIND_BOOL:
    case SIDL_KIND_ENUM:
        return SIDL_KIND_INT;
    case SIDL_KIND_STRUCT:
        return PRMI_C_STRUCT;
    case SIDL_KIND_RARRAY:
        return PRMI_C_ELEMENTS + param->element;
    case SIDL_KIND_ARRAY:
        return param->element >= SIDL_KIND_OBJECT ? PRMI_C_POINTER : PRMI_C_ARRAY + param->element;
    default:
        return param->kind == SIDL_KIND_OBJECT ? PRMI_C_POINTER : param->kind;
    }
}

struct prmi_marker prmi_marker_for(const struct sidl_param *param, int role, int operation, int64_t count)
{
    return (struct prmi_marker){role, operation, c_type_of(param), sidl_value_size(param, false),
                                NULL, count};
}

void prmi_markers_exchange(const struct prmi_marker markers[], int64_t call, void *const args[], bool is_back)
{
    for (size_t i = 0; markers[i].role != PRMI_ROLE_END; i++) {
        if (call >= markers[i].count)
            continue;
        void *listed = (char *)markers[i].values + (size_t)call * markers[i].size;
        memcpy(is_back ? args[i] : listed, is_back ? listed : args[i], markers[i].size);
    }
}

static bool is_by_address(const struct prmi_marker *marker, const struct sidl_param *param)
{
    return param->kind == SIDL_KIND_STRUCT && marker->role == PRMI_ROLE_SAME &&
           marker->c_type == PRMI_C_POINTER;
}

static bool type_fits(const struct prmi_marker *marker, const struct sidl_param *param)
{
    const int given = marker->c_type;
    const bool is_untyped = given == SIDL_KIND_OPAQUE;
    if (is_by_address(marker, param))
        return true;
    if (marker->size != sidl_value_size(param, false))
        return false;
    switch (param->kind) {
    case SIDL_KIND_BOOL:
        return given == SIDL_KIND_INT;
    case SIDL_KIND_ENUM:
        return given == SIDL_KIND_INT || given == PRMI_C_ENUM;
    case SIDL_KIND_STRUCT:
        return given == PRMI_C_STRUCT;
    case SIDL_KIND_OBJECT:
        return given == PRMI_C_POINTER || is_untyped;
    case SIDL_KIND_RARRAY:
        return given == PRMI_C_ELEMENTS + param->element;
    case SIDL_KIND_ARRAY:
        if (param->element == SIDL_KIND_VOID)
            return (given >= PRMI_C_ARRAY && given < PRMI_C_ELEMENTS) || is_untyped;
        return given ==
                   (param->element >= SIDL_KIND_OBJECT ? PRMI_C_POINTER : PRMI_C_ARRAY + param->element) ||
               (is_untyped && marker->role == PRMI_ROLE_SAME && !*(void *const *)marker->values);
    default:
        return given == param->kind;
    }
}

static enum sidl_kind number_kind(const struct sidl_param *param)
{
    return param->kind == SIDL_KIND_ARRAY ? param->element : param->kind;
}

/* Why the marker cannot stand for the parameter, or NULL. */
static const char *misfit(const struct prmi_marker *marker, const struct sidl_param *param)
{
    const bool takes = marker->role == PRMI_ROLE_GATHER || marker->role == PRMI_ROLE_REDUCE;
    if (param->mode == SIDL_MODE_IN && takes)
        return "is an in parameter; use prmi_same or prmi_each";
    if (param->mode == SIDL_MODE_OUT && !takes)
        return "comes back from the members; use prmi_gather or prmi_reduce";
    if (param->mode == SIDL_MODE_INOUT && param->kind == SIDL_KIND_RARRAY && !is_list(marker))
        return "is changed in place; use prmi_each";
    if (!type_fits(marker, param))
        return "has another C type";
    if (marker->role == PRMI_ROLE_REDUCE &&
        !prmi_can_reduce((enum sidl_reduce)marker->operation, number_kind(param)))
        return "has no such reduction";
    return NULL;
}

/* C cannot tell one class's handle from another's. */
static void check_objects(const struct prmi_marker *marker, const struct sidl_method *method,
                          const struct sidl_param *param, sidl_BaseInterface *ex)
{
    for (int64_t i = 0; i < marker->count && !*ex; i++) {
        sidl_BaseInterface object = ((const sidl_BaseInterface *)marker->values)[i];
        if (object && !sidl_BaseInterface_isType(object, param->type->name, ex))
            sidl_raise(ex, PRMI_USAGE_EXCEPTION, "%s: a value of '%s' is no %s.", method->name, param->name,
                       param->type->name);
    }
}

static size_t marker_count(const struct sidl_method *method)
{
    return method->count + (method->params[method->count].kind != SIDL_KIND_VOID ? 1U : 0U);
}

void prmi_markers_check(const struct prmi_marker markers[], const struct sidl_method *method,
                        sidl_BaseInterface *ex)
{
    size_t count = 0;
    while (markers[count].role)
        count++;
    if (count != marker_count(method))
        sidl_raise(ex, PRMI_USAGE_EXCEPTION,
                   "'%s' takes %zu markers, one for each parameter and result, but got %zu.",
                   method->signature, marker_count(method), count);
    for (size_t i = 0; i < count && !*ex; i++) {
        const struct sidl_param *param = &method->params[i];
        const char *why = misfit(&markers[i], param);
        if (why)
            sidl_raise(ex, PRMI_USAGE_EXCEPTION, "marker %zu, %s, does not fit '%s': '%s' %s.", i + 1,
                       role_names[markers[i].role], method->signature, param->name, why);
        else if (param->kind == SIDL_KIND_OBJECT && param->mode & SIDL_MODE_IN)
            check_objects(&markers[i], method, param, ex);
    }
}

/* A dense column-major copy. */
static struct sidl__array *clone_array(const struct sidl__array *array, sidl_BaseInterface *ex)
{
    if (!array)
        return NULL;
    struct sidl__array *copy = sidl_array_clone(array, sidl_column_major_order);
    if (!copy)
        sidl_raise_memory(ex, "an array of a group call");
    return copy;
}

static void copy_value(const struct sidl_param *param, const void *from, void *to, sidl_BaseInterface *ex)
{
    if (param->kind == SIDL_KIND_STRING)
        *(char **)to = sidl_String_strdup_ex(*(char *const *)from, ex);
    else if (param->kind == SIDL_KIND_OBJECT)
        *(void **)to = sidl_retain(*(void *const *)from);
    else if (param->kind == SIDL_KIND_ARRAY)
        *(struct sidl__array **)to = clone_array(*(struct sidl__array *const *)from, ex);
    else if (param->kind == SIDL_KIND_STRUCT)
        sidl_struct_copy(param->type, from, to, ex);
    else
        memcpy(to, from, sidl_value_size(param, false));
}

void prmi_markers_deal(const struct prmi_marker markers[], int64_t index, struct sidl_frame *frame,
                       void *args[], sidl_BaseInterface *ex)
{
    const struct sidl_method *method = frame->method;
    args[method->count] = frame->args[method->count];
    for (size_t i = 0; i < marker_count(method) && !*ex; i++) {
        const struct prmi_marker *marker = &markers[i];
        const struct sidl_param *param = &method->params[i];
        char *place = is_by_address(marker, param) ? *(char *const *)marker->values : (char *)marker->values;
        if (is_list(marker))
            args[i] = place + (size_t)index * marker->size;
        else
            args[i] = param->mode == SIDL_MODE_IN ? place : frame->args[i];
        if (param->mode == SIDL_MODE_OUT)
            memset(args[i], 0, marker->size);
        else if (param->mode == SIDL_MODE_INOUT && !is_list(marker))
            copy_value(param, place, args[i], ex);
    }
}

static bool has_same_lengths(const struct sidl_param *param, const struct sidl__array *array,
                             const struct sidl__array *before, sidl_BaseInterface *ex)
{
    if (array->d_dimen != before->d_dimen)
        sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                   "'%s' cannot be reduced: it has %d dimensions here, and %d before.", param->name,
                   array->d_dimen, before->d_dimen);
    for (int32_t dim = 0; !*ex && dim < array->d_dimen; dim++)
        if (sidl__array_length(array, dim) != sidl__array_length(before, dim))
            sidl_raise(ex, PRMI_MISMATCH_EXCEPTION,
                       "'%s' cannot be reduced: dimension %d has %d elements here, and %d before.",
                       param->name, dim, sidl__array_length(array, dim), sidl__array_length(before, dim));
    return !*ex;
}

/* A NULL array takes no part. */
static void reduce_array(enum sidl_reduce op, const struct sidl_param *param, struct sidl__array **into,
                         const struct sidl__array *from, struct reduce_overflow *excess,
                         sidl_BaseInterface *ex)
{
    struct sidl__array *dense = clone_array(from, ex);
    if (!*into && !*ex) {
        *into = dense;
        return;
    }
    if (dense && !*ex && has_same_lengths(param, dense, *into, ex)) {
        excess->count = 1;
        for (int32_t dim = 0; dim < dense->d_dimen; dim++)
            excess->count *= (size_t)sidl__array_length(dense, dim);
        prmi_reduce_numbers(op, param->element, (struct reduce_row){sidl_array_first(*into), NULL},
                            (struct reduce_row){sidl_array_first(dense), NULL}, excess);
    }
    sidl__array_deleteRef(dense);
}

static bool has_reduction(const struct prmi_marker markers[])
{
    while (markers->role && markers->role != PRMI_ROLE_REDUCE)
        markers++;
    return markers->role == PRMI_ROLE_REDUCE;
}

void prmi_markers_reduce(const struct prmi_marker markers[], struct sidl_frame *frame,
                         struct prmi_totals *totals, sidl_BaseInterface *ex)
{
    const size_t count = marker_count(frame->method);
    const bool is_first = !totals->excesses;
    if (is_first && has_reduction(markers)) {
        totals->method = frame->method;
        totals->excesses = sidl_allocate(count * sizeof *totals->excesses, "a group's reductions", ex);
    }
    for (size_t i = 0; totals->excesses && i < count; i++) {
        const struct sidl_param *param = &frame->method->params[i];
        const enum sidl_reduce op = (enum sidl_reduce)markers[i].operation;
        struct reduce_overflow *excess = &totals->excesses[i];
        void *result = (void *)markers[i].values;
        if (markers[i].role != PRMI_ROLE_REDUCE)
            continue;
        if (is_first && param->mode == SIDL_MODE_INOUT)
            sidl_discard(param->kind, param->type, result);
        if (is_first) {
            memset(result, 0, markers[i].size);
            *excess = (struct reduce_overflow){.count = 1};
        }
        if (param->kind == SIDL_KIND_ARRAY)
            reduce_array(op, param, (struct sidl__array **)result, *(struct sidl__array **)frame->args[i],
                         excess, ex);
        else if (is_first)
            memcpy(result, frame->args[i], markers[i].size);
        else
            prmi_reduce_numbers(op, param->kind, (struct reduce_row){result, NULL},
                                (struct reduce_row){frame->args[i], NULL}, excess);
    }
}

void prmi_markers_end(const struct prmi_marker markers[], struct prmi_totals *totals, sidl_BaseInterface *ex)
{
    struct sidl_buffer faults = {0};
    for (size_t i = 0; totals->excesses && markers[i].role; i++) {
        const struct sidl_param *param = &totals->method->params[i];
        void *result = (void *)markers[i].values;
        if (markers[i].role != PRMI_ROLE_REDUCE ||
            prmi_reduce_end((enum sidl_reduce)markers[i].operation, number_kind(param), param->name,
                            &totals->excesses[i], &faults))
            continue;
        sidl_discard(param->kind, param->type, result);
        memset(result, 0, markers[i].size);
    }
    if (prmi_faulty(&faults))
        prmi_fault_raise(faults.data, faults.size, "Group", totals->method->name, ex);
    sidl_buffer_free(&faults);
    free(totals->excesses);
}
