/* Finds what each place wants of its result, checks that it fits, and copies it there. */
#include "prmi/proxy/places.h"

#include <inttypes.h>

#include "prmi/cohort/fault.h"
#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"
#include "sidl/runtime/marshal/description.h"
#include "sidl_opaque_IOR.h"

/* One array among the results. */
struct result {
    const struct sidl_param *param;
    struct sidl__array **array;   /* NULL if there is nothing to do */
    struct sidl__array *place;    /* or NULL */
    const struct prmi_slot *slot; /* if a plan has brought it */
    int32_t dims;
    struct redist_window window; /* what is wanted of it */
    bool is_picked;              /* by indices, in some dimension */
    bool is_copied;              /* to its place, where it does not lie yet */
};

struct filling {
    const struct sidl_method *method;
    const struct prmi_place *places;
    const struct prmi_schedule *schedule;
    struct result *results; /* for each parameter */
};

const struct sidl__array *prmi_indexed_place(const struct sidl_method *method,
                                             const struct prmi_place places[], size_t index)
{
    const size_t primal = prmi_primal(method, index);
    if (method->params[primal].mode != SIDL_MODE_OUT)
        return NULL;
    if (places[primal].array && places[primal].has_indices)
        return places[primal].array;
    for (size_t i = 0; i <= method->count; i++)
        if (places[i].array && places[i].has_indices && prmi_primal(method, i) == primal)
            return places[i].array;
    return NULL;
}

/* Against the type and the rank of the result. */
static bool check_place(const struct sidl_param *param, const struct sidl__array *place, int32_t type,
                        int32_t dims, struct sidl_buffer *faults)
{
    if (place->d_type == type && place->d_dimen == dims)
        return true;
    prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                   "argument '%s': the result is an array<%s,%d>, but the array that is to get it is an "
                   "array<%s,%d>. Give one that matches, or let the library create it.",
                   param->name, sidl_kind_word((enum sidl_kind)type), dims,
                   sidl_kind_word((enum sidl_kind)place->d_type), place->d_dimen);
    return false;
}

static bool is_array_result(const struct sidl_param *param)
{
    return param->kind == SIDL_KIND_ARRAY && (param->mode & SIDL_MODE_OUT);
}

void prmi_places_check(const struct sidl_method *method, const struct prmi_place places[],
                       struct sidl_buffer *faults)
{
    for (size_t i = 0; i <= method->count && !prmi_faulty(faults); i++) {
        const struct sidl_param *param = &method->params[i];
        if (places[i].array && !is_array_result(param))
            prmi_fault_say(
                faults, PRMI_FAULT_USAGE,
                "argument '%s': only an out or inout array, or an array result, can have a place. Leave "
                "this one's NULL.",
                param->name);
        else if (places[i].array && param->dimen > 0)
            check_place(param, places[i].array, sidl_param_array_type(param), param->dimen, faults);
    }
}

static int64_t length_of(const struct result *result, int32_t dim)
{
    return result->slot ? redist_plan_shape(result->slot->plan)->length[dim]
                        : sidl__array_length(*result->array, dim);
}

/* The global index of its first element. An array's own bounds have only 32 bits. */
static int64_t first_index_of(const struct result *result, int32_t dim)
{
    if (!result->slot)
        return sidl__array_lower(*result->array, dim);
    const struct redist_shape *shape = redist_plan_shape(result->slot->plan);
    const bool is_whole = shape->length[dim] == shape->global_upper[dim] - shape->global_lower[dim] + 1;
    return is_whole ? shape->global_lower[dim] : shape->lower[dim];
}

/* Narrows one dimension of a window to the indices that a place has for that parameter, or for what it is
 * like. False if none has any. */
static bool pick(const struct filling *filling, size_t index, int32_t dim, int64_t *first, int64_t *length)
{
    index = prmi_primal(filling->method, index);
    const struct result *result = &filling->results[index];
    if (!result->array || result->param->mode != SIDL_MODE_OUT)
        return false;
    int32_t theirs;
    const int32_t model = prmi_model_of(filling->method, index, dim, &theirs);
    if (model >= 0 && (!result->slot || result->slot->stand.placements[dim].is_like))
        return pick(filling, (size_t)model, theirs, first, length);
    const struct sidl__array *indexed = prmi_indexed_place(filling->method, filling->places, index);
    if (!indexed || (result->slot && prmi_layout_has_rules(filling->schedule->layout, index)))
        return false;
    *first = sidl__array_lower(indexed, dim) - first_index_of(result, dim);
    *length = sidl__array_length(indexed, dim);
    return true;
}

static void find_window(const struct filling *filling, size_t index)
{
    struct result *result = &filling->results[index];
    struct redist_window *window = &result->window;
    for (int32_t dim = 0; dim < result->dims; dim++) {
        window->first[dim] = 0;
        window->length[dim] = length_of(result, dim);
        result->is_picked |= pick(filling, index, dim, &window->first[dim], &window->length[dim]);
    }
}

static bool is_empty(const struct result *result)
{
    return redist_volume(result->window.length, (struct redist_dims){0, result->dims}) == 0;
}

static bool check_kind(const struct result *result, struct sidl_buffer *faults)
{
    const struct sidl__array *array = *result->array;
    return !array || !result->place ||
           check_place(result->param, result->place, array->d_type, array->d_dimen, faults);
}

/* "1..9 x 0..3" for the window, or for all that there is. */
static void put_indices(struct sidl_buffer *text, const struct result *result, bool is_window)
{
    for (int32_t dim = 0; dim < result->dims; dim++) {
        const int64_t first = first_index_of(result, dim) + (is_window ? result->window.first[dim] : 0);
        const int64_t length = is_window ? result->window.length[dim] : length_of(result, dim);
        sidl_buffer_printf(text, "%s%" PRId64 "..%" PRId64, dim ? " x " : "", first, first + length - 1);
    }
}

static bool check_indices(const struct result *result, struct sidl_buffer *faults)
{
    bool is_within = true;
    for (int32_t dim = 0; dim < result->dims; dim++)
        is_within &= result->window.first[dim] >= 0 &&
                     result->window.first[dim] + result->window.length[dim] <= length_of(result, dim);
    if (is_within || is_empty(result))
        return true;
    const bool is_share = result->slot && !result->slot->stand.wants_all;
    struct sidl_buffer text = {0};
    put_indices(&text, result, true);
    sidl_buffer_printf(&text, " are wanted, but %s ",
                       is_share ? "this rank's share of the result" : "the result");
    sidl_buffer_printf(&text, "%s", *result->array ? "has " : "is NULL");
    if (*result->array)
        put_indices(&text, result, false);
    prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                   "argument '%s': the indices %s. Change the bounds of the array that is to get it%s.",
                   result->param->name, text.failed ? "are not all there" : sidl_buffer_text(&text),
                   is_share ? ", or set a part before the call is sent" : "");
    sidl_buffer_free(&text);
    return false;
}

/* As planning allows it: an array may be longer than its boxes need, and have room for a halo around nothing.
 */
static bool has_room(const struct result *result, int32_t dim)
{
    const struct redist_stand *stand = result->slot ? &result->slot->stand : NULL;
    const int64_t length = sidl__array_length(result->place, dim);
    const int64_t needed = result->window.length[dim];
    if (length == needed || !stand)
        return length == needed;
    const struct redist_rule *rule = &stand->placements[dim].rule;
    return stand->is_void || (needed == 0 && length == (int64_t)rule->below + rule->above) ||
           (stand->boxes && (is_empty(result) || (redist_among(stand->group, dim) && length > needed)));
}

static bool check_lengths(const struct result *result, struct sidl_buffer *faults)
{
    bool fits = true;
    for (int32_t dim = 0; result->place && dim < result->dims; dim++)
        fits &= has_room(result, dim);
    if (fits)
        return true;
    const struct redist_shape shape = prmi_shape_of(result->place);
    if (is_empty(result) && !redist_holds_any(&shape))
        return true;
    prmi_fault_say(
        faults, PRMI_FAULT_LAYOUT,
        "argument '%s': the result %s%s, but the array that is to get it has the lengths %s. Give %s, "
        "or let the library create it.",
        result->param->name, *result->array ? "has the lengths " : "is NULL",
        *result->array ? redist_join(result->window.length, result->dims, " x ").text : "",
        redist_join(shape.length, shape.dims, " x ").text,
        *result->array ? "one that matches" : "an empty one");
    return false;
}

/* The window must not be empty. */
static char *start_of_window(const struct result *result)
{
    const struct sidl__array *array = *result->array;
    int64_t offset = 0;
    for (int32_t dim = 0; dim < result->dims; dim++)
        offset += result->window.first[dim] * array->d_stride[dim];
    return (char *)sidl_array_first(array) + offset * (int64_t)sidl_array_element_size(array->d_type);
}

static bool lies_in_place(const struct result *result)
{
    bool is_there = start_of_window(result) == sidl_array_first(result->place);
    for (int32_t dim = 0; dim < result->dims; dim++)
        is_there &= result->window.length[dim] == 1 ||
                    (*result->array)->d_stride[dim] == result->place->d_stride[dim];
    return is_there;
}

/* The addresses from its lowest element to behind its highest. */
struct reach {
    uintptr_t first, end;
};

static struct reach reach_of(const struct sidl__array *array)
{
    const int64_t size = (int64_t)sidl_array_element_size(array->d_type);
    const uintptr_t first = (uintptr_t)sidl_array_first(array);
    struct reach reach = {first, first + (uintptr_t)size};
    for (int32_t dim = 0; dim < array->d_dimen; dim++) {
        const int64_t length = sidl__array_length(array, dim);
        if (length == 0)
            return (struct reach){0, 0};
        *(array->d_stride[dim] < 0 ? &reach.first : &reach.end) +=
            (uintptr_t)((length - 1) * array->d_stride[dim] * size);
    }
    return reach;
}

/* A local method may give back its arguments, or views of them, in any order. */
static bool would_be_overwritten(const struct filling *filling, const struct result *result)
{
    if (!*result->array || (result->place && !result->is_copied))
        return false;
    const struct reach own = reach_of(*result->array);
    for (size_t i = 0; i <= filling->method->count; i++) {
        const struct result *other = &filling->results[i];
        const struct reach written = other->is_copied ? reach_of(other->place) : (struct reach){0, 0};
        if (own.first < written.end && written.first < own.end)
            return true;
    }
    return false;
}

/* Copies the window to the start of `to`. */
static bool copy_window(const struct result *result, struct sidl__array *to)
{
    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    for (int32_t dim = 0; dim < result->dims; dim++)
        upper[dim] = (int32_t)(to->d_lower[dim] + result->window.length[dim] - 1);
    const struct sidl_opaque__array window = {{.d_lower = to->d_lower,
                                               .d_upper = upper,
                                               .d_stride = (*result->array)->d_stride,
                                               .d_dimen = result->dims,
                                               .d_type = to->d_type},
                                              (void *)start_of_window(result)};
    return sidl_array_copy(&window.d_metadata, to);
}

/* Takes the reference to the array. */
static void replace(const struct result *result, struct sidl__array *array)
{
    sidl__array_deleteRef(*result->array);
    *result->array = array;
}

/* Replaces the array by a copy of itself, or of the window alone. */
static bool make_private(struct result *result, bool is_cut)
{
    struct result source = *result;
    int32_t lower[SIDL_MAX_ARRAY_DIMENSION];
    int32_t upper[SIDL_MAX_ARRAY_DIMENSION];
    source.dims = (*result->array)->d_dimen;
    for (int32_t dim = 0; dim < source.dims; dim++) {
        source.window.first[dim] = is_cut ? result->window.first[dim] : 0;
        source.window.length[dim] =
            is_cut ? result->window.length[dim] : sidl__array_length(*result->array, dim);
        lower[dim] = (int32_t)((*result->array)->d_lower[dim] + source.window.first[dim]);
        upper[dim] = (int32_t)(lower[dim] + source.window.length[dim] - 1);
    }
    struct sidl__array *copy =
        sidl_array_create((*result->array)->d_type, source.dims, lower, upper, result->param->ordering);
    if (copy && (is_empty(&source) || copy_window(&source, copy))) {
        replace(result, copy);
        return true;
    }
    sidl__array_deleteRef(copy);
    return false;
}

/* Leaves the array safe from the copying into all places. One without a place keeps only what is wanted. */
static bool set_aside(const struct filling *filling, struct result *result)
{
    bool is_cut = false;
    for (int32_t dim = 0; !result->place && result->is_picked && dim < result->dims; dim++)
        is_cut |= result->window.length[dim] != length_of(result, dim);
    return (!is_cut && !would_be_overwritten(filling, result)) || make_private(result, is_cut);
}

static bool copy_to_place(const struct result *result)
{
    if (!result->slot || !redist_plan_has_blanks(result->slot->plan))
        return copy_window(result, result->place);
    const struct redist_view from = prmi_view_of(*result->array);
    const struct redist_view to = prmi_view_of(result->place);
    return redist_copy_received(result->slot->plan, &from, &result->window, &to);
}

static bool move_to_place(const struct result *result)
{
    if (!result->place)
        return true;
    if (result->is_copied && !copy_to_place(result))
        return false;
    sidl__array_addRef(result->place);
    replace(result, result->place);
    return true;
}

static void list_results(const struct filling *filling, void *const arrays[])
{
    for (size_t i = 0; i <= filling->method->count; i++) {
        const struct sidl_param *param = &filling->method->params[i];
        struct result *result = &filling->results[i];
        result->array = is_array_result(param) ? arrays[i] : NULL;
        result->is_picked = result->is_copied = false;
        if (!result->array)
            continue;
        result->param = param;
        result->place = filling->places[i].array;
        result->slot = filling->schedule ? &filling->schedule->slots[prmi_primal(filling->method, i)] : NULL;
        result->dims = result->place                                       ? result->place->d_dimen
                       : sidl__array_dimen(*result->array) == param->dimen ? param->dimen
                                                                           : 0;
    }
}

void prmi_places_fill(const struct sidl_method *method, void *const results[],
                      const struct prmi_place places[], const struct prmi_schedule *schedule,
                      struct sidl_buffer *faults)
{
    struct result each[method->count + 1];
    struct result *const end = each + method->count + 1;
    const struct filling filling = {method, places, schedule, each};
    list_results(&filling, results);
    for (struct result *result = each; result < end; result++) {
        if (!result->array)
            continue;
        find_window(&filling, (size_t)(result - each));
        if (!check_kind(result, faults) || !check_indices(result, faults) || !check_lengths(result, faults))
            return;
        result->is_copied = result->place && !is_empty(result) && !lies_in_place(result);
    }
    bool has_memory = true;
    for (struct result *result = each; result < end && has_memory; result++)
        has_memory = !result->array || set_aside(&filling, result);
    for (struct result *result = each; result < end && has_memory; result++)
        has_memory = !result->array || move_to_place(result);
    if (!has_memory)
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for a copy of its results.");
}
