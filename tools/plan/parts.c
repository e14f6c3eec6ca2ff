/* Makes each rank's part. Its boxes lie one after another along the first dimension of its local array. */
#include "tools/plan/parts.h"

#include <stdlib.h>

#include "redistrib/part/support.h"

/* Some of a rank's local array: `length` elements a dimension from its position `at` in the first. Its
 * indices begin at `first`, and jump by `skip` after each `run` of them. */
struct patch {
    int64_t at;
    int64_t length[REDIST_MAX_DIMS], first[REDIST_MAX_DIMS], run[REDIST_MAX_DIMS], skip[REDIST_MAX_DIMS];
};

struct making {
    const struct plan_shape *global;
    const struct plan_layout *layout;
    int32_t rank;
    const struct plan_box *boxes; /* the rank's */
    size_t box_count;
    struct redist_shape *shape;
    struct redist_error *error;
};

double plan_volume(const int64_t lengths[], int32_t first, int32_t end)
{
    double volume = 1;
    for (int32_t dim = first; dim < end; dim++)
        volume *= (double)lengths[dim];
    return volume;
}

bool plan_dealt_shape(const struct plan_request *request, enum redist_role role, int32_t rank,
                      struct redist_shape *shape, struct redist_error *error)
{
    const int64_t lower[REDIST_MAX_DIMS] = {0};
    int64_t upper[REDIST_MAX_DIMS];
    for (int32_t dim = 0; dim < request->shape.dims; dim++)
        upper[dim] = request->shape.length[dim] - 1;
    const struct redist_side side = {.common = request->layouts[role].common};
    return redist_rehearse_share(&side, rank, lower, upper, shape, NULL, error);
}

static struct patch dealt_patch(const struct making *making)
{
    struct patch patch = {0};
    for (int32_t dim = 0; dim < making->global->dims; dim++) {
        const struct plan_bands bands = plan_bands_of(making->global, making->layout, dim);
        patch.length[dim] = making->shape->length[dim];
        patch.run[dim] = redist_min(bands.size, REDIST_MAX_LENGTH);
        patch.first[dim] = making->rank / bands.apart % bands.ranks * patch.run[dim];
        patch.skip[dim] = (bands.ranks - 1) * patch.run[dim];
    }
    return patch;
}

static struct patch box_patch(const struct plan_box *box, int32_t dims, int64_t at)
{
    struct patch patch = {.at = at};
    for (int32_t dim = 0; dim < dims; dim++) {
        patch.length[dim] = patch.run[dim] = box->upper[dim] - box->lower[dim] + 1;
        patch.first[dim] = box->lower[dim];
    }
    return patch;
}

static bool add_boxes(const struct making *making, struct redist_part *part)
{
    struct redist_shape *shape = making->shape;
    for (const struct plan_box *box = making->boxes; box < making->boxes + making->box_count; box++) {
        const int64_t at[REDIST_MAX_DIMS] = {shape->length[0]};
        shape->dims = making->global->dims;
        if (!redist_part_add_box(part, shape->dims, box->lower, box->upper, at, making->error))
            return false;
        for (int32_t dim = 0; dim < shape->dims; dim++)
            shape->length[dim] =
                redist_max(shape->length[dim], at[dim] + box->upper[dim] - box->lower[dim] + 1);
    }
    return true;
}

/* Copies the patch's share of the global mask into `local`, and counts the entries that are true. */
static double copy_mask(const struct making *making, const struct patch *patch,
                        const struct redist_entries *mask, int32_t local[])
{
    const int64_t count = redist_volume(patch->length, (struct redist_dims){0, mask->dims});
    int64_t kept = 0;
    for (int64_t entry = 0; entry < count; entry++) {
        int64_t element[REDIST_MAX_DIMS], offset = patch->at, rest = entry;
        for (int32_t dim = 0; dim < mask->dims; rest /= patch->length[dim++]) {
            const int64_t position = rest % patch->length[dim];
            element[dim] = patch->first[dim] + position + position / patch->run[dim] * patch->skip[dim];
            offset += position * mask->stride[dim];
        }
        local[offset] = !plan_is_masked(making->layout, element);
        kept += local[offset];
    }
    return (double)kept;
}

/* Gives the part its mask, if the layout has one, and counts the elements that take part. */
static bool add_mask(const struct making *making, struct redist_part *part, double *elements)
{
    const int32_t dims = making->global->dims;
    struct redist_entries mask = {.size = sizeof(int32_t),
                                  .dims = making->layout->mask ? sidlArrayDim(making->layout->mask) : 0};
    for (int32_t dim = 0; dim < mask.dims; dim++) {
        mask.length[dim] = making->shape->length[dim];
        mask.stride[dim] = redist_volume(mask.length, (struct redist_dims){0, dim});
    }
    int32_t *local =
        calloc((size_t)redist_volume(mask.length, (struct redist_dims){0, mask.dims}) + 1, sizeof *local);
    if (!local)
        return redist_no_memory(making->error);
    int64_t at = 0;
    for (size_t i = 0; i < (making->layout->boxes ? making->box_count : 1); i++) {
        const struct patch patch =
            making->layout->boxes ? box_patch(&making->boxes[i], dims, at) : dealt_patch(making);
        const double kept = mask.dims ? copy_mask(making, &patch, &mask, local) : 1;
        *elements += kept * plan_volume(patch.length, mask.dims, dims);
        at += patch.length[0];
    }
    mask.first = local;
    const bool is_done = !mask.dims || redist_part_set_mask(part, 0, &mask, making->error);
    free(local);
    return is_done;
}

static bool set_deal(struct redist_part *part, int32_t dim, int64_t deal, struct redist_error *error)
{
    const enum redist_kind kind = deal == REDIST_WHOLE   ? REDIST_ALL
                                  : deal == REDIST_BLOCK ? REDIST_BLOCKS
                                                         : REDIST_CYCLIC;
    return redist_part_set(part, dim, kind, redist_max(deal, 0), error);
}

/* What the parts of all ranks have in common. */
static struct redist_part *make_base(const struct plan_request *request, const struct plan_layout *layout,
                                     struct redist_error *error)
{
    struct redist_part *part = redist_part_create();
    bool is_done = part || redist_no_memory(error);
    for (int32_t dim = 0; is_done && dim < request->shape.dims; dim++)
        is_done = redist_part_set_bounds(part, dim, 0, request->shape.length[dim] - 1, error) &&
                  (layout->boxes || set_deal(part, dim, layout->common.deal[dim], error));
    if (is_done && request->allows_gaps)
        redist_part_set_gaps(part, REDIST_GAPS_LEFT, 0);
    if (is_done)
        return part;
    redist_part_release(part);
    return NULL;
}

bool plan_parts_make(struct plan_parts *parts, const struct plan_request *request, enum redist_role role,
                     struct redist_error *error)
{
    const struct plan_layout *layout = &request->layouts[role];
    *parts = (struct plan_parts){.parts = calloc((size_t)layout->common.ranks, sizeof *parts->parts),
                                 .shapes = calloc((size_t)layout->common.ranks, sizeof *parts->shapes)};
    if (!parts->parts || !parts->shapes)
        return redist_no_memory(error);
    struct redist_part *base = make_base(request, layout, error);
    bool is_done = base != NULL;
    for (size_t next = 0; is_done && parts->ranks < layout->common.ranks; parts->ranks++) {
        const int32_t rank = parts->ranks;
        struct making making = {&request->shape, layout, rank, .shape = &parts->shapes[rank], .error = error};
        making.boxes = layout->boxes ? &layout->boxes[next] : NULL;
        for (; layout->boxes && next < layout->box_count && layout->boxes[next].rank == rank; next++)
            making.box_count++;
        struct redist_part *part = parts->parts[rank] =
            making.box_count || layout->mask ? redist_part_copy(base) : redist_part_retain(base);
        is_done = (part || redist_no_memory(error)) &&
                  (layout->boxes ? add_boxes(&making, part)
                                 : plan_dealt_shape(request, role, rank, making.shape, error)) &&
                  add_mask(&making, part, &parts->elements);
    }
    redist_part_release(base);
    return is_done;
}

void plan_parts_clear(struct plan_parts *parts)
{
    for (int32_t rank = 0; rank < parts->ranks; rank++)
        redist_part_release(parts->parts[rank]);
    free(parts->parts);
    free(parts->shapes);
}
