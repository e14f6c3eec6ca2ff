/* A file of boxes. Each line has a rank, and then its box's first and last index in each leading dimension.
 */
#ifndef TOOLS_PLAN_BOXES_H
#define TOOLS_PLAN_BOXES_H

#include "tools/plan/layout.h"

/* Fills in the layout's boxes, and its number of ranks if that is 0. It prints what is wrong, and returns the
 * exit status. */
int plan_read_boxes(const char *path, const struct plan_shape *shape, struct plan_layout *layout);

#endif
