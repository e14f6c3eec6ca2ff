/* A plan as an SVG file, whose size has a limit whatever the array and the ranks. It has no text from
 * outside.
 */
#ifndef TOOLS_PLAN_PICTURE_H
#define TOOLS_PLAN_PICTURE_H

#include "tools/plan/traffic.h"

/* False, with errno, if the file cannot be written. */
bool plan_draw(const struct plan_request *request, const struct plan_traffic *traffic, const char *path);

#endif
