/* A panel of the picture: who holds what of the array's first plane, on one side. */
#ifndef TOOLS_PLAN_PANEL_H
#define TOOLS_PLAN_PANEL_H

#include <stdio.h>

#include "tools/plan/layout.h"

/* In pixels. */
enum { PLAN_PANEL = 280, PLAN_TOP = 60 };

const char *plan_colour(enum redist_role role, int32_t rank);
/* The fills that a plan with boxes or masks needs, and their legend, centred at (x, y). */
void plan_draw_legend(FILE *file, int x, int y);
void plan_draw_panel(FILE *file, const struct plan_request *request, enum redist_role role, int left);

#endif
