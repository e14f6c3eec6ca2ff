/* The functions of prmi.h and sidl_dynamic.h that Fortran cannot call by itself. */
#include <prmi.h>

#include "bindings/fortran/c/call.h"

sidl_BaseInterface prmi_fortran_exception(const char *class_name, const char *note)
{
    sidl_BaseInterface thrown = NULL;
    const struct sidl_type *type = sidl_type_by_name(class_name);
    if (type && type->category == SIDL_CATEGORY_CLASS && sidl_type_is(type, "sidl.BaseException"))
        sidl_raise(&thrown, class_name, "%s", note);
    else
        sidl_raise(&thrown, USAGE_EXCEPTION,
                   "prmi_throw: this program has no exception class called '%s'. The note was: %s",
                   class_name, note);
    return thrown;
}

const char *prmi_fortran_class_name(const void *object)
{
    return sidl_object_type(object)->name;
}

/* An array argument of one of prmi's own functions, for the messages to name. It must not move. */
struct argument {
    struct sidl_param param;
    struct sidl_method method;
    struct prmi_fortran_call call;
};

static struct slot slot_of(struct argument *argument, const char *function, const char *name,
                           enum sidl_kind element)
{
    static const struct sidl_type library = {.name = "prmi"};
    *argument = (struct argument){{.name = name, .kind = SIDL_KIND_ARRAY, .element = (uint8_t)element},
                                  {.name = function},
                                  {.type = &library, .method = &argument->method, .mode = SIDL_MODE_IN}};
    return (struct slot){&argument->call, &argument->param, NULL, 0};
}

static bool read_bounds(const struct prmi_fortran_view *view, int32_t dimen, int64_t bounds[])
{
    if (view->length[0] != dimen || dimen > SIDL_MAX_ARRAY_DIMENSION)
        return false;
    for (int32_t dim = 0; dim < dimen; dim++) {
        const void *entry = view->first + dim * view->step[0];
        bounds[dim] = view->kind == SIDL_KIND_INT ? *(const int32_t *)entry : *(const int64_t *)entry;
    }
    return true;
}

struct prmi_fortran_bounds prmi_fortran_share(const char *arg, int32_t dimen,
                                              const struct prmi_fortran_view *lower,
                                              const struct prmi_fortran_view *upper, sidl_BaseInterface *ex)
{
    /* The library reads as many as the argument has dimensions, which is yet to be checked. */
    int64_t lowers[SIDL_MAX_ARRAY_DIMENSION] = {0}, uppers[SIDL_MAX_ARRAY_DIMENSION] = {0};
    const bool fits = read_bounds(lower, dimen, lowers) && read_bounds(upper, dimen, uppers);
    *ex = NULL;
    struct sidl__array *array = fits ? prmi_new_array(arg, lowers, uppers, ex) : NULL;
    if (!array || array->d_dimen != dimen)
        sidl_raise(
            ex, USAGE_EXCEPTION,
            "prmi_new_array, argument '%s': the array must have its rank, and each list of bounds that many "
            "integers.",
            arg);
    const struct prmi_fortran_bounds bounds = fortran_bounds(*ex ? NULL : array);
    sidl__array_deleteRef(array);
    return bounds;
}

struct sidl__array *prmi_fortran_list(const struct prmi_fortran_view *view, int32_t kind,
                                      sidl_BaseInterface *ex)
{
    struct argument argument;
    const bool is_parts = kind == SIDL_KIND_OBJECT;
    const struct slot slot = slot_of(&argument, is_parts ? "setArrayPart" : "connectParallel",
                                     is_parts ? "parts" : "urls", (enum sidl_kind)kind);
    argument.param.type = is_parts ? &sidl_prmi_ParallelArrayPart__type : NULL;
    struct sidl__array *list = fortran_array_of(slot, view, false);
    *ex = argument.call.thrown;
    return list;
}

struct prmi_fortran_bounds prmi_fortran_list_bounds(const struct sidl__array *list)
{
    return fortran_bounds(list);
}

void prmi_fortran_read_list(struct sidl__array *list, const struct prmi_fortran_view *view)
{
    struct argument argument;
    fortran_array_get(slot_of(&argument, "getParallelURLs", "urls", SIDL_KIND_STRING), view, list);
    sidl_release(argument.call.thrown);
}
