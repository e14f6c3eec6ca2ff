/* One value in all the elements of a piece. */
#ifndef REDISTRIB_COPY_FILL_H
#define REDISTRIB_COPY_FILL_H

#include "redistrib/plan/piece.h"

/* `value` has the size of the view's elements. */
void redist_spread(const struct redist_piece *piece, const struct redist_view *view, const void *value);

#endif
