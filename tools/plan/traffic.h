/* Who sends how much to whom, as the library's own planner has it. Nothing here grows with the pairs of
 * ranks.
 */
#ifndef TOOLS_PLAN_TRAFFIC_H
#define TOOLS_PLAN_TRAFFIC_H

#include "tools/plan/layout.h"

/* A side with more ranks is summed up in as many groups of neighbours. */
enum { PLAN_MOST_GROUPS = 24 };

struct plan_piece {
    int32_t ranks[2]; /* by role */
    int64_t elements;
};

/* The owner fills in the first group, and zeroes the rest. */
struct plan_traffic {
    /* Gets each piece, by caller and then by callee. `pieces` counts those before it. */
    void (*take)(const struct plan_traffic *traffic, const struct plan_piece *piece);

    int64_t pieces;
    double elements, gaps;
    struct plan_peak {
        int64_t peers;
        double elements;
    } most[2];                                          /* that one rank has, by role */
    double between[PLAN_MOST_GROUPS][PLAN_MOST_GROUPS]; /* from a group of callers to one of callees */
};

bool plan_find_traffic(struct plan_traffic *traffic, const struct plan_request *request,
                       struct redist_error *error);

static inline int32_t plan_group_size(const struct plan_layout *layout)
{
    return (layout->common.ranks - 1) / PLAN_MOST_GROUPS + 1;
}

#endif
