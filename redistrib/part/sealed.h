/* A sealed part: one that no longer changes, with what the other ranks need to know of it worked out. */
#ifndef REDISTRIB_PART_SEALED_H
#define REDISTRIB_PART_SEALED_H

#include "redistrib/part/rule.h"

/* The indices that a part names in one dimension, by lists, boxes or cells. */
struct redist_outline {
    struct redist_bounds hull; /* of those that it owns; none for cells */
    int64_t spread;            /* how far they, or those of a typical box, reach if outliers are left out */
    int64_t entries;           /* the spans and loose indices that it takes to list them */
    int64_t reach;             /* the local length that its boxes need */
};

struct redist_sealed {
    struct redist_part *part; /* a reference */
    uint64_t hash;
    /* False if it only adds a mask, weights or a rule for gaps to the default layout. On a callee, whoever
     * knows all ranks' parts sets it by redist_callee_has_rules. */
    bool has_rules;
    struct redist_outline outlines[REDIST_MAX_DIMS];
};

/* Takes the reference. Its time follows the part's size. */
struct redist_sealed redist_seal(struct redist_part *part);

/* In any dimension, or a halo. */
bool redist_part_has_indices(const struct redist_part *part);
/* It says nothing at all. */
bool redist_part_is_blank(const struct redist_part *part);
/* Whether the parts of a callee's ranks replace the default layout. Either all do or none does. */
bool redist_callee_has_rules(bool any_has_indices, bool all_are_blank);

/* Adds bytes to a hash. */
void redist_mix(uint64_t *hash, const void *bytes, size_t size);

/* A measure of the work that planning with the part takes, in entries. */
int64_t redist_part_bulk(const struct redist_part *part);

#endif
