/* The round that brings links to the ranks that have their targets.
 *
 * An answer has the links as they were given; then shifts, which turn their targets' addresses into positions
 * of the receiver's array; then the number of links, as u64. One without links is empty. */
#ifndef REDISTRIB_DIRECTORY_LINKS_H
#define REDISTRIB_DIRECTORY_LINKS_H

#include "redistrib/directory/note.h"

/* Adds `by`, modulo 2^32, to the targets of the next `count` links. */
struct redist_shift {
    uint32_t count, by;
};

/* The answers are in the order of the notes. */
bool redist_forward_links(const struct redist_round *round, const struct redist_posted notes[], size_t count,
                          struct redist_mail *answers, struct redist_error *error);

/* Checks an answer, and leaves its links in its loan and its shifts in its bytes. */
bool redist_links_open(struct redist_note *answer, struct redist_error *error);

/* Reads the links of answers that have been opened. All zeros but for the answers is a new one. */
struct redist_link_reader {
    const struct redist_mail *answers;
    size_t answer, stretch, shift; /* the next ones */
    size_t left_in_stretch, left_in_shift;

    /* What was read last: */
    const struct redist_link *first;
    size_t count;
    uint32_t by;
};

/* False at the end. */
bool redist_links_next(struct redist_link_reader *reader);

#endif
