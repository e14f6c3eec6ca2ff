/* The global bounds of an array. */
#ifndef REDISTRIB_LAYOUT_BOUNDS_H
#define REDISTRIB_LAYOUT_BOUNDS_H

#include "redistrib/layout/terms.h"

/* Fills in the frames: with the bounds that either side sets, else those that follow from the weights, or
 * from what the givers hold. `weights` is the survey of the side that has some, or NULL. */
bool redist_find_bounds(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                        const struct redist_survey *weights, const struct redist_model models[],
                        struct redist_error *error);

#endif
