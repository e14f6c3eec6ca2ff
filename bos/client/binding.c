/* Calls whose results go into the caller's own memory. */
#include <prmi_binding.h>

static void settle(const struct sidl_method *method, void *const args[], const struct prmi_place places[],
                   sidl_BaseInterface *ex)
{
    for (size_t i = 0; places && i <= method->count && !*ex; i++) {
        struct sidl__array **got = args[i], *place = places[i].array;
        if (!place || *got == place)
            continue;
        int32_t lower[SIDL_MAX_ARRAY_DIMENSION], upper[SIDL_MAX_ARRAY_DIMENSION];
        for (int32_t dim = 0; dim < place->d_dimen; dim++) {
            lower[dim] = places[i].has_indices ? sidlLower(place, dim) : sidl__array_lower(*got, dim);
            upper[dim] = lower[dim] + sidlLength(place, dim) - 1;
            if (!places[i].has_indices && upper[dim] != sidl__array_upper(*got, dim))
                sidl_raise(ex, "sidl.prmi.LayoutException", "%s, argument '%s': the lengths do not match.",
                           method->name, method->params[i].name);
        }
        struct sidl__array *view = sidl_array_borrow(place->d_type, sidl_array_first(place), place->d_dimen,
                                                     lower, upper, place->d_stride);
        if (!*ex)
            sidl_array_copy(*got, view);
        sidl__array_deleteRef(view);
        sidl__array_deleteRef(*got);
        sidl__array_addRef(*got = place);
    }
}

void prmi_invoke(void *object, const struct sidl_method *method, void *const args[],
                 const struct prmi_place places[], sidl_BaseInterface *ex)
{
    if (!*ex)
        method->thunk(object, args, ex);
    settle(method, args, places, ex);
}

struct sidl_rmi_Ticket__object *prmi_send(void *object, const struct sidl_method *method, void *const args[],
                                          sidl_BaseInterface *ex)
{
    return *ex ? NULL : sidl_send(object, method, args, ex);
}

void prmi_receive(void *object, const struct sidl_method *method, struct sidl_rmi_Ticket__object *ticket,
                  void *const args[], const struct prmi_place places[], sidl_BaseInterface *ex)
{
    if (!*ex)
        sidl_receive(object, method, ticket, args, ex);
    settle(method, args, places, ex);
}
