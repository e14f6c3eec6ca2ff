/* Arrays of any element type, for the libraries. */
#ifndef SIDL_RUNTIME_ARRAY_ARRAY_H
#define SIDL_RUNTIME_ARRAY_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#include "sidlArray.h"

/* `type` is an enum sidl_array_type, and `ordering` an enum sidl_array_ordering (general means column). */
size_t sidl_array_element_size(int32_t type);
void *sidl_array_first(const struct sidl__array *array);
/* A dense array. NULL if memory ran out, or if a bound or stride would not fit in 32 bits. */
struct sidl__array *sidl_array_create(int32_t type, int32_t dimen, const int32_t lower[],
                                      const int32_t upper[], int ordering);
/* The same for numbers, on memory that the array then owns: its last release calls `release(memory)`. */
struct sidl__array *sidl_array_adopt(int32_t type, int32_t dimen, const int32_t lower[],
                                     const int32_t upper[], int ordering, void *memory,
                                     void (*release)(void *memory));
/* True if the caller's reference is the only way to the elements: owned, not a view, and not shared. */
bool sidl_array_is_exclusive(const struct sidl__array *array);
/* As sidl_T__array_copy, for two arrays of one element type. False if memory for a string ran out. */
bool sidl_array_copy(const struct sidl__array *from, struct sidl__array *to);

/* What the typed functions of these names do. */
struct sidl__array *sidl_array_borrow(int32_t type, void *first, int32_t dimen, const int32_t lower[],
                                      const int32_t upper[], const int32_t stride[]);
void sidl_array_init(int32_t type, const void *first, struct sidl__array *storage, int32_t dimen,
                     int32_t lower[], int32_t upper[], int32_t stride[]);
struct sidl__array *sidl_array_create_from(int32_t type, int32_t length, const void *data);
struct sidl__array *sidl_array_ensure(struct sidl__array *array, int32_t dimen, int ordering);
struct sidl__array *sidl_array_slice(struct sidl__array *source, int32_t dimen, const int32_t counts[],
                                     const int32_t starts[], const int32_t steps[], const int32_t lower[]);

/* Puts a new reference in an element, and releases what was there. */
void sidl_array_store_object(struct sidl_BaseInterface__object **element,
                             struct sidl_BaseInterface__object *value);

#endif
