/* Moves the results of a call into the places that a binding has named. Nothing here needs the loop's lock.
 */
#ifndef PRMI_PROXY_PLACES_H
#define PRMI_PROXY_PLACES_H

#include <prmi_binding.h>

#include "prmi/plan/schedule.h"

/* The place whose bounds are the indices wanted of a value and of its tangent: the value's if both have
 * indices. NULL if neither has. */
const struct sidl__array *prmi_indexed_place(const struct sidl_method *method,
                                             const struct prmi_place places[], size_t index);

/* Says what can be seen to be wrong with them before the call. The other functions rely on it. */
void prmi_places_check(const struct sidl_method *method, const struct prmi_place places[],
                       struct sidl_buffer *faults);

/* Copies each array in the argument vector `results` to its place, unless it is there, and puts a reference
 * to the place in its stead. It passes over entries that are NULL. `schedule` is that by which the arrays
 * have been received, or NULL. If any does not fit, there is a fault and nothing has changed. */
void prmi_places_fill(const struct sidl_method *method, void *const results[],
                      const struct prmi_place places[], const struct prmi_schedule *schedule,
                      struct sidl_buffer *faults);

#endif
