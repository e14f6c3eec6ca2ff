/* A layout: what one rank has of a method's parallel arguments in one call, by its parts and its arrays. It
 * never changes, and its count needs the loop's lock. */
#ifndef PRMI_PLAN_LAYOUT_H
#define PRMI_PLAN_LAYOUT_H

#include "prmi/plan/parts.h"
#include "redistrib/layout/routes.h"
#include "redistrib/layout/stand.h"
#include "sidl/runtime/base/buffer.h"

/* One rank, and the sizes of both cohorts. */
struct prmi_party {
    bool callee;
    int32_t rank, callers, callees;
};

struct prmi_layout {
    size_t references;
    const struct sidl_method *method;
    struct prmi_party party;
    const char *grid; /* a callee's attribute, or NULL */
    uint64_t parts;   /* as prmi_parts_hash */
    /* Of a caller's arrays, for each parameter that is laid out; of a callee's results; or empty. */
    struct sidl_buffer shapes;
    struct prmi_argument {
        struct prmi_setting *setting; /* these two are references, or NULL */
        struct redist_routes *routes;
        struct redist_shape shape;
    } each[]; /* for each parameter; a tangent's has only its value's shape */
};

/* What a layout is made of. `routes`, unless it is NULL, has an entry for each parameter. */
struct prmi_layout_source {
    const struct prmi_parts *parts;
    const char *grid;
    struct sidl_reader shapes;
    struct redist_routes *const *routes;
};

/* NULL if memory ran out. */
struct prmi_layout *prmi_layout_create(const struct sidl_method *method, struct prmi_party party,
                                       const struct prmi_layout_source *source);
/* Ignores NULL. */
void prmi_layout_release(struct prmi_layout *layout);

static inline struct prmi_layout *prmi_layout_retain(struct prmi_layout *layout)
{
    layout->references++;
    return layout;
}

static inline bool prmi_layout_is(const struct prmi_layout *layout, uint64_t parts, struct sidl_reader shapes)
{
    return layout->parts == parts && layout->shapes.size == shapes.left &&
           (shapes.left == 0 || memcmp(layout->shapes.data, shapes.at, shapes.left) == 0);
}

/* Whether a caller gives arrays whose counts of records are its own at each call. */
bool prmi_layout_has_records(const struct prmi_layout *layout);
/* Whether a part says which indices this rank has of a parameter, in place of the default. */
bool prmi_layout_has_rules(const struct prmi_layout *layout, size_t index);

/* The parameter that a dimension is like, and in *theirs that one's dimension; -1 if it is like none. */
int32_t prmi_model_of(const struct sidl_method *method, size_t index, int32_t dim, int32_t *theirs);
/* Lists the parameters that are laid out and move in that mode, each after those that it is like. Gives their
 * count. */
size_t prmi_list_laid_out(const struct sidl_method *method, enum sidl_mode mode, size_t order[]);

/* The stand of a parameter on its way to the callee, or back. `models` has those of the parameters that it is
 * like, by their numbers. A callee that `plans_result` stands as if it were to receive it. */
struct prmi_stand_request {
    size_t index;
    bool is_back, plans_result;
    const struct redist_stand *const *models;
};

bool prmi_layout_stand(const struct prmi_layout *layout, struct prmi_stand_request request,
                       struct redist_stand *stand, struct redist_error *error);

/* Gives the shape of a caller's new array the lower bounds of the arguments that it is like, so that one
 * index serves both. */
void prmi_layout_follow_bounds(const struct prmi_layout *layout, size_t index, struct redist_shape *shape);

#endif
