/* What `prmi plan` has worked out, for its picture. */
#ifndef TOOLS_PLAN_H
#define TOOLS_PLAN_H

#include "redistrib/exchange/rehearsal.h"

struct plan_report {
    int32_t dims;
    int64_t shape[REDIST_MAX_DIMS];
    struct redist_side sides[2]; /* by role; the grids are complete */
    int64_t *traffic;            /* the elements from caller m to callee n are at m * N + n */
};

/* False, with errno, if the file cannot be written. */
bool plan_draw(const struct plan_report *report, const char *path);

#endif
