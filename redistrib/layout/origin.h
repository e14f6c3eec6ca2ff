/* Where the global array begins when nobody has said so, and the givers' arrays have halos. */
#ifndef REDISTRIB_LAYOUT_ORIGIN_H
#define REDISTRIB_LAYOUT_ORIGIN_H

#include "redistrib/layout/survey.h"

/* The global lower bound of a dimension that is dealt to some giver. It refuses arrays whose bounds may mean
 * either of two. */
bool redist_find_origin(const struct redist_survey *givers, int32_t dim, int64_t *origin,
                        struct redist_error *error);

#endif
