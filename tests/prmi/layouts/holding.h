/* Seeded layouts of every kind, and by brute force what each rank holds under them. */
#ifndef TESTS_PRMI_LAYOUTS_HOLDING_H
#define TESTS_PRMI_LAYOUTS_HOLDING_H

#include "tests/prmi/layouts/scene.h"

enum { MOST_DIMS = 3, NOWHERE = -1 };

/* A global array. An element's address counts from 0, the first dimension fastest. */
struct grid {
    int32_t dims, lengths[MOST_DIMS], lower[MOST_DIMS];
};

enum kind { DEFAULT, BLOCK, CYCLIC, HALO, INDICES, BOXES, CELLS, KINDS };

/* The layout of one side. */
struct side {
    struct grid grid;
    bool is_caller;
    enum kind kind;
    uint64_t seed;
    bool only_receives;  /* so that ranks may want the same elements */
    bool has_holes;      /* some elements are nobody's */
    bool is_sparse;      /* of lists, boxes and cells, 7 ranks in 10 have none */
    int32_t span;        /* boxes, cells and masks keep to so many leading dimensions, or with 0 to all */
    const bool *is_land; /* for each address in those: it is masked out; or NULL */
};

/* What one rank holds. */
struct holding {
    sidl_prmi_ParallelArrayPart part; /* without bounds */
    struct grid local;
    int64_t count;
    struct element {
        int64_t address; /* or NOWHERE */
        bool is_ghost;
    } * elements;
};

/* The elements in the dimensions before that one. */
int64_t volume_of(const struct grid *grid, int32_t dims);
void set_bounds(sidl_prmi_ParallelArrayPart part, const struct grid *grid);

/* With a kind and a seed from `shared`. */
struct side draw_side(struct grid grid, bool its_is_caller);
/* Whether its part is empty. With nothing but bounds, such a part would not mean the default. */
static inline bool is_bare(const struct side *side)
{
    return side->kind == DEFAULT && !side->has_holes && !side->is_land;
}

struct holding holding_of(const struct side *side, int its_rank);
void clear_holding(struct holding *holding);
/* For each address, whether any rank offers it; or with `counts_ghosts`, wants it. To be freed. */
bool *find_held(const struct side *side, bool counts_ghosts);

/* In any storage. It has `values[address]`, or else `first + address`, in each element that is offered. */
struct sidl__array *array_of(const struct holding *holding, const double values[], double first);
void require_lengths(const struct sidl__array *array, const struct holding *holding);

#endif
