/* Elements that are offered twice. */
#ifndef REDISTRIB_DIRECTORY_OVERLAP_H
#define REDISTRIB_DIRECTORY_OVERLAP_H

#include "redistrib/directory/lookup.h"

/* Refuses the first that it finds, whatever the order in which the notes came. `givers` has their loose
 * elements. */
bool redist_check_overlaps(struct redist_lookup *givers, struct redist_error *error);

/* The refusal, for two ranks that may be one. */
bool redist_refuse_overlap(const struct redist_terms *terms, int32_t rank, int32_t other,
                           const int64_t element[], struct redist_error *error);

/* Finds the first element that two notes' boxes have in common, if `*is_met`, but leaves out the dimensions
 * `known`. Boxes do not matter if those include both groups. False if memory ran out. */
bool redist_first_common(const struct redist_posted *giver, size_t box, const struct redist_posted *other,
                         size_t other_box, struct redist_dims known, bool *is_met, int64_t element[]);

#endif
