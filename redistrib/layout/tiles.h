/* The directory's tiles: which callee rank learns who holds which elements. */
#ifndef REDISTRIB_LAYOUT_TILES_H
#define REDISTRIB_LAYOUT_TILES_H

#include "redistrib/layout/terms.h"

/* Chooses the keyed dimensions and the tiles, for terms that have all else. */
bool redist_choose_tiles(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                         struct redist_error *error);

#endif
