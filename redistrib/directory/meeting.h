/* Meetings: what a giver and a receiver have in common in one callee rank's tiles. Both get word of each.
 *
 * Boxes are not cut by tiles: a pair of them meets in the tile of its first common element, and each end
 * intersects them itself. Loose elements come as pairs of positions. */
#ifndef REDISTRIB_DIRECTORY_MEETING_H
#define REDISTRIB_DIRECTORY_MEETING_H

#include "redistrib/directory/lookup.h"

/* One meeting, as one of its two ranks reads it. */
struct redist_meeting {
    int32_t peer;
    struct sidl_reader header; /* the peer's */
    struct sidl_reader
        boxes; /* for each pair, u32 the giver's number and the receiver's; the peer's extents */
    uint64_t pairs;
    struct sidl_reader steps;     /* from each of the receiver's positions to the next, in bytes of 7 bits */
    struct sidl_reader positions; /* the giver's, as u32 */
};

/* Adds the meetings to the answers, which are in the order of the notes. False if memory ran out. */
bool redist_find_meetings(struct redist_lookup *givers, int32_t rank, struct redist_mail *answers);

/* Reads the next; `from` fails if it is damaged. */
struct redist_meeting redist_meeting_get(struct sidl_reader *from);
/* Writes its pairs as redist_select_pairs takes them. False if they are damaged, or if a
 * position of that role is not below `limit`. */
bool redist_meeting_pairs(const struct redist_meeting *meeting, enum redist_role role, int64_t limit,
                          uint64_t pairs[]);

#endif
