/* Whether some products of lines, between them, have all the elements of another, or any element twice. */
#ifndef REDISTRIB_PLAN_COVER_H
#define REDISTRIB_PLAN_COVER_H

#include "redistrib/plan/line.h"

/* The answer is unknown if memory ran out or, unless the search is patient, if it would take many more steps
 * than the lines have slices. */
enum redist_search { REDIST_NOT_FOUND, REDIST_FOUND, REDIST_UNKNOWN };

/* Finds the first element of mine that no other has. `others` has `dims` lines for each of `count` products.
 */
enum redist_search redist_find_uncovered(int32_t dims, const struct redist_line mine[],
                                         const struct redist_line others[], size_t count, bool is_patient,
                                         int64_t element[]);
/* Finds the first element that `count` givers' products, at least one, have twice. It is not patient. */
enum redist_search redist_find_shared(int32_t dims, const struct redist_line lines[], size_t count,
                                      int64_t element[]);

/* Finds the first index that a giver's axis has twice, if `*is_found`. False if memory ran out. */
bool redist_find_repeat(const struct redist_axis *axis, bool *is_found, int64_t *index);

#endif
