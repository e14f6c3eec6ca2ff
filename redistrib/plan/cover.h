/* Whether some products of lines, between them, have all the elements of another. */
#ifndef REDISTRIB_PLAN_COVER_H
#define REDISTRIB_PLAN_COVER_H

#include "redistrib/plan/line.h"

enum redist_cover { REDIST_COVERED, REDIST_UNCOVERED, REDIST_COVER_UNKNOWN };

/* `others` has `dims` lines for each of `count` products. If an element is not covered, it gives the first.
 * The answer is unknown if memory ran out or, unless it `is_patient`, if it would take many more steps than
 * the lines have slices. */
enum redist_cover redist_find_uncovered(int32_t dims, const struct redist_line mine[],
                                        const struct redist_line others[], size_t count, bool is_patient,
                                        int64_t element[]);

/* Finds the first index that a giver's axis has twice, if `*is_found`. False if memory ran out. */
bool redist_find_repeat(const struct redist_axis *axis, bool *is_found, int64_t *index);

#endif
