/* Arrays of any element type, for the libraries, beyond those of sidl_dynamic.h. */
#ifndef SIDL_RUNTIME_ARRAY_ARRAY_H
#define SIDL_RUNTIME_ARRAY_ARRAY_H

#include <string.h>

#include "sidl/runtime/base/shared.h"
#include "sidl_dynamic.h"

/* True if the caller's reference is the only way to the elements: owned, not a view, and not shared. */
SIDL_SHARED bool sidl_array_is_exclusive(const struct sidl__array *array);

/* What the typed functions of these names do. */
void sidl_array_init(int32_t type, const void *first, struct sidl__array *storage, int32_t dimen,
                     int32_t lower[], int32_t upper[], int32_t stride[]);
struct sidl__array *sidl_array_create_from(int32_t type, int32_t length, const void *data);
struct sidl__array *sidl_array_ensure(struct sidl__array *array, int32_t dimen, int ordering);
struct sidl__array *sidl_array_slice(struct sidl__array *source, int32_t dimen, const int32_t counts[],
                                     const int32_t starts[], const int32_t steps[], const int32_t lower[]);

/* Puts a new reference in an element, and releases what was there. */
void sidl_array_store_object(struct sidl_BaseInterface__object **element,
                             struct sidl_BaseInterface__object *value);

/* Fields and arguments are pointers of many types, so they are not read or written as void pointers. */
static inline void *sidl_load_pointer(const void *place)
{
    void *pointer;
    memcpy((void *)&pointer, place, sizeof pointer);
    return pointer;
}

static inline void sidl_store_pointer(void *place, void *pointer)
{
    memcpy(place, (void *)&pointer, sizeof pointer);
}

#endif
