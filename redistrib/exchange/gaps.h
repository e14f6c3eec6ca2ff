/* What a rank's pieces leave out of its array. The directory has found any overlaps, so that counting mostly
 * tells. */
#ifndef REDISTRIB_EXCHANGE_GAPS_H
#define REDISTRIB_EXCHANGE_GAPS_H

#include "redistrib/exchange/by_meetings.h"

/* For a giver: finds whether it sends all. */
bool redist_find_unsent(struct redist_exchange *exchange, const struct redist_peers *peers,
                        struct redist_error *error);
/* For a receiver: finds its blanks and gaps, and whether it combines. Refuses a gap that is not allowed. */
bool redist_find_gaps(struct redist_exchange *exchange, const struct redist_peers *peers,
                      struct redist_error *error);
/* For any product of lists that has no gaps: its blanks are its halos outside the bounds. */
bool redist_find_holes(struct redist_exchange *exchange, struct redist_error *error);

#endif
