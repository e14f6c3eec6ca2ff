/* The parts and local arrays that the ranks of a program with a given layout would have. */
#ifndef TOOLS_PLAN_PARTS_H
#define TOOLS_PLAN_PARTS_H

#include "tools/plan/layout.h"

struct plan_parts {
    int32_t ranks;
    struct redist_part **parts; /* for each rank */
    struct redist_shape *shapes;
    double elements; /* that take part, on all ranks */
};

/* They must be cleared in any case. */
bool plan_parts_make(struct plan_parts *parts, const struct plan_request *request, enum redist_role role,
                     struct redist_error *error);
void plan_parts_clear(struct plan_parts *parts);

/* One rank's local array, in a layout that is dealt. */
bool plan_dealt_shape(const struct plan_request *request, enum redist_role role, int32_t rank,
                      struct redist_shape *shape, struct redist_error *error);
/* The product of some lengths, which need not fit an integer. */
double plan_volume(const int64_t lengths[], int32_t first, int32_t end);

#endif
