/* A survey: what some ranks of one side say and hold of an array, in a fixed size however many they are.
 * Surveys are merged in any grouping, and hold no pointers, so they travel as they are. */
#ifndef REDISTRIB_LAYOUT_SURVEY_H
#define REDISTRIB_LAYOUT_SURVEY_H

#include "redistrib/layout/stand.h"

/* What the lowest rank that says anything says, and the lowest that says otherwise. */
struct redist_claim {
    struct redist_said {
        int64_t rank; /* -1 for none */
        int64_t value[2];
    } first, other;
};

/* One dimension of a rule that all ranks of a side follow. */
struct redist_pattern {
    int64_t kind, size, below, above, periodic, across, apart;
};

/* The greatest of the ranks' keys, and the bounds of a number of those ranks that have it. */
struct redist_peak {
    int64_t key;
    struct redist_bounds values;
};

/* What the givers' arrays say about one dimension. "Dealt" ranks get some of it by their rule's kind, and
 * their "start" is where that begins in the array's own numbering. */
struct redist_evidence {
    struct redist_bounds own;   /* the indices of arrays that have their global ones */
    int64_t extent;             /* the least that the dimension has by the cyclic and the whole */
    struct redist_peak longest; /* of the blocks: start less coordinate times length */
    struct redist_peak last;    /* the greatest coordinate with a block: start */
    int64_t last_length;
    struct redist_bounds origins; /* of the other dealt ranks: start less what comes before */
    struct redist_bounds lowers, starts;
    struct {
        int64_t rank; /* -1 for none */
        int64_t lower, below, has_ghosts;
    } first; /* dealt rank */
};

/* What holds whether or not the ranks have any elements. */
struct redist_findings {
    struct redist_claim bounds;
    struct redist_bounds listed; /* the hull of the lists and boxes */
    struct redist_bounds shared; /* the hull that all ranks have which name their indices */
    int64_t uneven;              /* the end of the furthest uneven block */
    int64_t entries;             /* the most that any rank's list has */
    int64_t is_counted, is_like;
    /* Of the ranks with elements: their lower bounds, the same of those without a part, and a number that
     * differs between those whose indices are different ranges. */
    struct redist_bounds lowers, plain_lowers, ranges;
    /* For the directory, over all boxes and products of lists: how many name their indices, and the sums of
     * the logarithms of their lengths, and of the ranks that the others are dealt to. */
    int64_t named, length_bits, across_bits;
    /* Of the ranks whose indices are evenly spaced: how far, and what is left of them when divided by that.
     * Any others count as ranges. */
    struct redist_bounds strides, residues;
};

struct redist_survey {
    uint64_t hash;
    int64_t ranks, dims, callee, unnumbered;
    int64_t holds_any;
    int64_t is_uniform; /* all follow the pattern */
    struct redist_pattern pattern[REDIST_MAX_DIMS];
    struct redist_claim combination, gaps;
    struct redist_evidence evidence[REDIST_MAX_DIMS]; /* of the ranks with elements, if there are any */
    struct redist_findings findings[REDIST_MAX_DIMS];
    int64_t records, is_routed;
    struct redist_dims boxed, tabled, celled; /* by any rank's boxes; cells or mask; cells */
    int64_t most_cells;                       /* or links, that any rank has */
    int64_t patches;
    double volume; /* of those, in the dimensions that they name, times their fraction of the others */

    struct redist_claim weighted; /* a hash of the next three, and the first of the dimensions */
    struct redist_dims weights_dims;
    struct redist_grid_shape source, target;
    int64_t renormalizes, last_source, last_target;
};

void redist_survey_take(struct redist_survey *survey, const struct redist_stand *stand);
/* `ranks` is 0 in a survey of nobody. */
void redist_survey_merge(struct redist_survey *into, const struct redist_survey *from);

#endif
