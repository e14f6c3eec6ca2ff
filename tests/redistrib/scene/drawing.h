/* The steps in which a scene is drawn. A local array is a product of factors: one for its boxes or cells, and
 * one for each other dimension. */
#ifndef TESTS_REDISTRIB_SCENE_DRAWING_H
#define TESTS_REDISTRIB_SCENE_DRAWING_H

#include "tests/redistrib/scene/scene.h"

enum manner { BY_PARTS, BY_BOXES, BY_CELLS, BY_DEFAULT, BY_OWN_BOUNDS };

/* One factor of one rank. */
struct drawing {
    const struct scene *scene;
    enum redist_role role;
    enum manner manner;
    struct redist_dims dims;
    int32_t coordinate, across;
    bool is_first;        /* of the side's ranks */
    struct random shared; /* starts alike on all of them */
    struct random *own;
    struct side *side;
    struct holder *holder;
};

static inline bool has_repeats(const struct drawing *drawing)
{
    return drawing->scene->has_repeats && drawing->role == REDIST_GIVER;
}

struct factor {
    struct element *each;
    size_t count, capacity;
};

/* These set the part and the shape in the drawing's dimensions. */
struct factor draw_strand(struct drawing *drawing);
struct factor draw_patches(struct drawing *drawing);

void draw_side(struct scene *scene, enum redist_role role, struct random *random);
/* Makes one if the holder has none. */
struct redist_part *part_of(struct holder *holder);

/* The numbers, the first dimension fastest, as entries of `size` bytes in either order. Free its `first`. */
struct redist_entries entries_of(const int64_t numbers[], size_t size, const int64_t lengths[],
                                 struct redist_dims dims, struct random *random);

#endif
