/* SIDL arrays as the planner sees them: shapes and views. */
#ifndef PRMI_PLAN_SHAPE_H
#define PRMI_PLAN_SHAPE_H

#include "redistrib/plan/plan.h"
#include "sidl/runtime/base/buffer.h"
#include "sidlArray.h"
#include "sidl_descriptor.h"

/* An array this large would not be in the cache when the method reads it. */
enum { PRMI_STREAMED_BYTES = 16 << 20 };

void prmi_shape_put(struct sidl_buffer *to, const struct redist_shape *shape);
void prmi_shape_get(struct sidl_reader *from, struct redist_shape *shape);
bool prmi_same_lengths(const struct redist_shape *a, const struct redist_shape *b);

/* Both take NULL, which has no dimensions. */
struct redist_shape prmi_shape_of(const struct sidl__array *array);
struct redist_view prmi_view_of(const struct sidl__array *array);

/* Finds the shape and view of each parallel argument that moves in `mode`, by its parameter's number. Says
 * so, and is false, if one has the wrong rank or a tangent has other lengths than its value. */
bool prmi_measure(const struct sidl_method *method, void *const args[], enum sidl_mode mode,
                  struct redist_shape shapes[], struct redist_view views[], struct sidl_buffer *faults);

/* The same for one argument, at `value`. */
bool prmi_measure_one(const struct sidl_param *param, const void *value, void *const args[],
                      struct redist_shape *shape, struct redist_view *view, struct sidl_buffer *faults);

/* An array from the pool for a parameter, in its declared order. Needs the loop's lock. NULL after a fault.
 */
struct sidl__array *prmi_array_create(const struct sidl_param *param, const struct redist_shape *shape,
                                      bool zeroed, struct sidl_buffer *faults);
/* Fills such an array with zeros. Needs no lock. */
void prmi_array_clear(struct sidl__array *array);

#endif
