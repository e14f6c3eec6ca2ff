/* A rank's notes to the directory. */
#ifndef REDISTRIB_DIRECTORY_POST_H
#define REDISTRIB_DIRECTORY_POST_H

#include "redistrib/directory/note.h"

/* Makes the holding of the share, and notes of that and of the links. Either of those may be NULL. The
 * holding must be cleared in any case. False if memory ran out. */
bool redist_post(const struct redist_round *round, const struct redist_share *share,
                 const struct redist_links *links, struct redist_holding *holding, struct redist_mail *notes);

#endif
