/* Keeps the arrays that results are to go into, until a call takes them. */
#include "prmi/proxy/proxy.h"

static void drop_at(struct prmi_into **place)
{
    struct prmi_into *into = *place;
    *place = into->next;
    sidl__array_deleteRef(into->array);
    free(into->name);
    free(into);
}

bool prmi_into_set(struct prmi_into **intos, const char *name, struct sidl__array *array)
{
    for (struct prmi_into **place = intos; *place; place = &(*place)->next) {
        if (strcmp((*place)->name, name) == 0) {
            drop_at(place);
            break;
        }
    }
    struct prmi_into *into = array ? malloc(sizeof *into) : NULL;
    char *copy = into ? strdup(name) : NULL;
    if (!copy) {
        free(into);
        return !array;
    }
    sidl__array_addRef(array);
    *into = (struct prmi_into){copy, array, *intos};
    *intos = into;
    return true;
}

/* Of two that fit, as "u" and "fetch.u" do, the newer counts. Neither stays for a later call. */
struct sidl__array **prmi_into_take(struct prmi_into **intos, const struct sidl_method *method,
                                    bool *has_failed)
{
    struct sidl__array **arrays = NULL;
    for (size_t i = 0; i <= method->count; i++) {
        for (struct prmi_into **place = intos; *place && method->params[i].mode == SIDL_MODE_OUT;) {
            if (!prmi_parts_name_fits((*place)->name, method, i)) {
                place = &(*place)->next;
                continue;
            }
            arrays = arrays ? arrays : calloc(method->count + 1U, sizeof *arrays);
            *has_failed |= !arrays;
            if (arrays && !arrays[i])
                sidl__array_addRef(arrays[i] = (*place)->array);
            drop_at(place);
        }
    }
    return arrays;
}

struct sidl__array **prmi_into_add_places(struct sidl__array **arrays, const struct sidl_method *method,
                                          const struct prmi_place places[], bool *has_failed)
{
    for (size_t i = 0; i <= method->count; i++) {
        const struct sidl_param *param = &method->params[i];
        if (!places[i].array || param->mode != SIDL_MODE_OUT || !prmi_moves(param, SIDL_MODE_OUT))
            continue;
        arrays = arrays ? arrays : calloc(method->count + 1U, sizeof *arrays);
        *has_failed |= !arrays;
        if (!arrays)
            break;
        sidl__array_deleteRef(arrays[i]);
        sidl__array_addRef(arrays[i] = places[i].array);
    }
    return arrays;
}

void prmi_intos_free(struct prmi_into *intos)
{
    while (intos)
        drop_at(&intos);
}
