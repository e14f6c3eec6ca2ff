/* Arrays of any element type, for the libraries. */
#ifndef SIDL_RUNTIME_ARRAY_H
#define SIDL_RUNTIME_ARRAY_H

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
/* As sidl_T__array_copy, for two arrays of one element type. */
void sidl_array_copy(const struct sidl__array *from, struct sidl__array *to);

#endif
