/* Finds the blocks among a share's cells, so that they move at the speed of blocks. */
#ifndef REDISTRIB_PLAN_RECTANGLES_H
#define REDISTRIB_PLAN_RECTANGLES_H

#include "redistrib/plan/holding.h"

/* Goes through the elements of the holding's group. Rectangles that are large enough become its boxes, and
 * the sink gets the rest. False if memory ran out. */
bool redist_find_rectangles(struct redist_holding *holding, const struct redist_share *share,
                            struct redist_loose_sink *sink);

#endif
