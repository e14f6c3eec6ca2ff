/* A scene: random parts of every kind for both sides of an array, and beside each part a plain table of what
 * it means. */
#ifndef TESTS_REDISTRIB_SCENE_SCENE_H
#define TESTS_REDISTRIB_SCENE_SCENE_H

#include "redistrib/exchange/rehearsal.h"
#include "tests/support/random.h"

enum { SCENE_DIMS = 4, SCENE_RANKS = 12 };

/* The indices that are in use in one dimension: `count` of them, in runs that begin `period` apart. */
struct scale {
    int64_t lower, count, run, period;
    int64_t extent, pitch; /* of the bounds; of an address */
};

/* One element of a local array. */
struct element {
    int64_t address; /* in its side's global array, the first dimension fastest; -1 if it has none */
    bool is_copy;    /* a halo or a ghost */
    bool is_masked;
};

struct holder {
    struct redist_part *part; /* or NULL */
    struct redist_shape shape;
    struct redist_dims masked;
    int64_t count;
    struct element *elements; /* the first dimension fastest */
};

struct side {
    struct redist_member common;
    struct scale scales[SCENE_DIMS];
    bool has_rules;  /* in its parts */
    bool has_arrays; /* as givers always have */
    struct holder holders[SCENE_RANKS];
};

struct scene {
    int32_t dims;
    bool is_sparse;
    bool has_repeats; /* the givers offer much twice, and combine it */
    bool is_stated;   /* else the bounds follow from the givers */
    struct side sides[2];
    enum reduce_type type;
    enum redist_combination combination;
    enum redist_gaps gaps;
    double fill;

    struct redist_dims weighted;
    bool renormalizes;
    /* By target and then source. Repeated ones have been added up, and none is 0. */
    struct redist_link *links;
    size_t link_count;
};

void scene_draw(struct scene *scene, struct random *random, bool has_weights);
void scene_draw_repeats(struct scene *scene, struct random *random, bool has_weights);
void scene_clear(struct scene *scene);
void scene_print(const struct scene *scene);
bool scene_rehearse(const struct scene *scene, struct redist_rehearsal *rehearsal,
                    struct redist_error *error);

/* The shape that a rank's member has: without dimensions for a receiver that has no array. */
struct redist_shape scene_shape(const struct side *side, int32_t rank);

/* The distance from the lower bound of the index with that number. */
static inline int64_t scale_offset(const struct scale *scale, int64_t number)
{
    return number / scale->run * scale->period + number % scale->run;
}

static inline bool scale_is_sparse(const struct scale *scale)
{
    return scale->period > scale->run;
}

static inline bool takes_part(const struct element *element, enum redist_role role)
{
    return element->address >= 0 && !element->is_masked && !(element->is_copy && role == REDIST_GIVER);
}

#endif
