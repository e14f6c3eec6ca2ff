/* What `prmi plan` is asked: an array's shape, and who holds what of it on each side. */
#ifndef TOOLS_PLAN_LAYOUT_H
#define TOOLS_PLAN_LAYOUT_H

#include "redistrib/exchange/rehearsal.h"
#include "sidlArray.h"

struct plan_shape {
    int32_t dims;
    int64_t length[REDIST_MAX_DIMS];
};

struct plan_box {
    int32_t rank;
    size_t line; /* of its file */
    int64_t lower[REDIST_MAX_DIMS], upper[REDIST_MAX_DIMS];
};

struct plan_layout {
    struct redist_member common; /* its grid is complete */
    struct plan_box *boxes;      /* by rank; NULL if the layout is dealt */
    size_t box_count;
    struct sidl__array *mask; /* of bool, with the shape's leading dimensions; or NULL */
};

struct plan_request {
    struct plan_shape shape;
    struct plan_layout layouts[2]; /* by role */
    bool allows_gaps;
};

/* One side's words on the command line. `ranks` and `mask` may be NULL. */
struct plan_words {
    const char *layout, *ranks, *mask;
};

/* Both print what is wrong, and return the exit status. The layout must be cleared in any case. */
int plan_parse_shape(const char *text, struct plan_shape *shape);
int plan_parse_layout(struct plan_words words, const struct plan_shape *shape, struct plan_layout *layout);
void plan_layout_clear(struct plan_layout *layout);

/* How one dimension is dealt: bands of `size` go in turn to `ranks` ranks, whose numbers are `apart`. */
struct plan_bands {
    int64_t size;
    int32_t ranks, apart;
};

/* A dimension that the shape lacks has one band. */
struct plan_bands plan_bands_of(const struct plan_shape *shape, const struct plan_layout *layout,
                                int32_t dim);
/* Whether the layout's mask leaves out this element. */
bool plan_is_masked(const struct plan_layout *layout, const int64_t element[]);

/* Neither side has boxes or a mask. */
static inline bool plan_is_regular(const struct plan_request *request)
{
    const struct plan_layout *layouts = request->layouts;
    return !layouts[0].boxes && !layouts[0].mask && !layouts[1].boxes && !layouts[1].mask;
}

#endif
