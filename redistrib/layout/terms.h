/* Terms: what all ranks of both sides need to know of an array before each can work out its own share. One
 * rank makes them from the two sides' surveys. They hold no pointers, so they travel as they are. */
#ifndef REDISTRIB_LAYOUT_TERMS_H
#define REDISTRIB_LAYOUT_TERMS_H

#include "redistrib/layout/survey.h"

/* How ranks find their peers. */
enum redist_way {
    REDIST_WAY_RULES,     /* in closed form, from the other side's pattern */
    REDIST_WAY_DIRECTORY, /* from the callee ranks, each of which knows who holds what of some tiles */
    REDIST_WAY_ROUTES     /* the callers say where their records go */
};

/* One dimension of the directory: tiles of `size` indices from the lower bound, dealt in turn. */
struct redist_tiling {
    int64_t size, across, apart;
};

/* The global bounds on one side. The two sides' differ only where there are weights. */
struct redist_frame {
    struct redist_bounds bounds[REDIST_MAX_DIMS];
    int64_t is_stated[REDIST_MAX_DIMS]; /* by somebody, and not worked out from the arrays */
};

struct redist_terms {
    uint64_t key; /* equal keys mean equal plans on all ranks */
    int64_t dims, way, callee_role;
    int64_t ranks[2]; /* these three by role */
    struct redist_frame frames[2];
    struct redist_pattern patterns[2][REDIST_MAX_DIMS];
    int64_t is_tiled[2]; /* by its pattern, the side's ranks own each element exactly once */
    int64_t is_whole[2]; /* each of them has all */
    int64_t checks_lower[REDIST_MAX_DIMS];

    int64_t combination, gaps;
    double fill;
    int64_t lacks_bounds; /* so a rule for gaps does not hold */

    struct redist_tiling tiles[REDIST_MAX_DIMS];
    struct redist_dims keyed; /* in these, irregular elements meet one by one, by their addresses */
    int64_t most_entries;     /* that any rank has there: in a list, or as cells or links */

    struct redist_dims weighted;
    struct redist_tiling target_tiles[REDIST_MAX_DIMS]; /* where links meet their targets */
    int64_t renormalizes;
};

/* For a dimension that is like another array's: that array's frames, by this one's roles. */
struct redist_model {
    const struct redist_frame *frames[2];
    int32_t dim;
};

/* `surveys` are by role. `models` has one for each dimension, or is NULL. */
bool redist_terms_make(struct redist_terms *terms, const struct redist_survey *const surveys[2],
                       const struct redist_model models[], struct redist_error *error);

/* False for terms that have come damaged. */
bool redist_terms_are_sound(const struct redist_terms *terms);

/* How often the ranks ask the directory. */
static inline int32_t redist_terms_rounds(const struct redist_terms *terms)
{
    return terms->way == REDIST_WAY_RULES ? 0 : redist_has_dims(terms->weighted) ? 2 : 1;
}

static inline enum redist_role redist_other(enum redist_role role)
{
    return role == REDIST_GIVER ? REDIST_RECEIVER : REDIST_GIVER;
}

static inline const char *redist_role_name(const struct redist_terms *terms, enum redist_role role)
{
    return redist_side_name(terms->callee_role == role);
}

#endif
