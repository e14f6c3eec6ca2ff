/* The layouts of a method's parallel arguments on all ranks of both sides. Callee rank 0 puts them together
 * from the object's and the caller ranks', and every rank makes its plan from them. */
#ifndef PRMI_PLAN_LAYOUTS_H
#define PRMI_PLAN_LAYOUTS_H

#include "prmi/plan/parts.h"
#include "redistrib/layout/exchange.h"

/* Writes one caller rank's layout: for each laid-out parameter, its array's shape and a block with its part.
 * `shapes` has the shapes of those that go to the callee. */
void prmi_caller_layout_put(struct sidl_buffer *to, const struct sidl_method *method,
                            struct sidl_reader shapes, const struct prmi_parts *parts);

/* What the callee's layout follows from. */
struct prmi_callee_layout {
    const struct sidl_method *method;
    const struct prmi_parts *parts;
    const char *grid; /* the attribute, or NULL */
};

/* Begins with the prmi_parts_hash of the object's parts, as u64. `caller_layouts` has, in any order, each
 * caller's rank as u32 and its layout as a block. */
void prmi_layouts_put(struct sidl_buffer *to, const struct prmi_callee_layout *callee,
                      struct sidl_reader caller_layouts);

struct prmi_layouts;

/* Reads what prmi_layouts_put wrote; with no callers, only the callee's side. NULL after a fault. */
struct prmi_layouts *prmi_layouts_get(struct sidl_reader from, const struct sidl_method *method,
                                      int32_t callers, int32_t callees, struct sidl_buffer *faults);
void prmi_layouts_free(struct prmi_layouts *layouts);

/* The exchange that takes parameter `index` to the callee or, given its shape on each callee rank, back. The
 * callee's side is that of `callees`. */
struct redist_exchange *prmi_layouts_exchange(const struct prmi_layouts *layouts,
                                              const struct prmi_layouts *callees, size_t index,
                                              const struct redist_shape *returned,
                                              struct redist_error *error);
/* As redist_share, for a callee rank. */
bool prmi_layouts_share(const struct prmi_layouts *layouts, size_t index, int32_t rank, const int64_t lower[],
                        const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                        struct redist_error *error);

#endif
