/* A lookup: who, of the givers or of the receivers that have sent notes, has an element or meets a box. */
#ifndef REDISTRIB_DIRECTORY_LOOKUP_H
#define REDISTRIB_DIRECTORY_LOOKUP_H

#include "redistrib/directory/index.h"
#include "redistrib/directory/note.h"

/* A note, by its number, and a position of its array in the keyed dimensions, or one of its boxes. */
struct redist_hit {
    uint32_t note, at;
};

struct redist_hits {
    struct redist_hit *each;
    size_t count, capacity;
};

struct redist_lookup {
    const struct redist_round *round;
    const struct redist_posted *notes;
    size_t note_count;
    struct redist_index index;
    struct redist_hits boxes; /* by their numbers in the index */
    struct redist_found found;

    /* The loose elements are numbered from 1 through all notes. */
    int64_t *firsts; /* of each note */
    uint32_t *slots; /* the first with an address: at its distance from `lowest`, or hashed */
    uint32_t *next;  /* for each, the next with its address; NULL if no two have one */
    size_t slot_count;
    int64_t lowest;
    bool is_hashed;
};

/* These are false if memory ran out. */

/* Indexes the boxes of one role's notes. It must be cleared in any case. */
bool redist_lookup_start(struct redist_lookup *lookup, const struct redist_round *round,
                         const struct redist_posted notes[], size_t count, enum redist_role role);
/* Indexes their loose elements too. */
bool redist_lookup_add_loose(struct redist_lookup *lookup, enum redist_role role);
/* Replaces the hits by the positions that have the address, in the keyed dimensions: first the loose ones, in
 * the order of the notes. */
bool redist_lookup_address(struct redist_lookup *lookup, int64_t address, struct redist_hits *hits);
/* For one who looks up a note's loose elements in turn, and is at number `k`: brings into the cache what the
 * next ones will read, since two misses in a row for each would take most of the time. */
void redist_lookup_ahead(const struct redist_lookup *lookup, const struct redist_posted *note, size_t k);
/* Finds a number of addresses from that one, 1 at least, whose hits are its own moved on by one each. */
bool redist_lookup_reach(struct redist_lookup *lookup, int64_t address, int64_t *reach);
/* Replaces the hits by the boxes whose hulls meet that of a note's box, in the order of the notes. */
bool redist_lookup_box(struct redist_lookup *lookup, const struct redist_posted *note, size_t box,
                       struct redist_hits *hits);
void redist_lookup_clear(struct redist_lookup *lookup);

#endif
