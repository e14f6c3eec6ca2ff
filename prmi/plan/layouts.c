/* Writes and reads a method's layouts. Their bytes are:
 *
 *   u64 the hash of the object's parts;
 *   for each laid-out parameter, u8 whether SIDL declares its layout, how each dimension is dealt out, the
 * grid, and a block with the callee ranks' parts; for each caller rank, u32 the rank and a block with its
 * layout. */
#include "prmi/plan/layouts.h"

#include <stdlib.h>

#include "prmi/cohort/fault.h"
#include "prmi/plan/shape.h"
#include "prmi/wire/method.h"

/* One parameter's layout on both sides. `dims` is 0 unless it is laid out. */
struct argument {
    int32_t dims;
    bool declared, in_place;
    struct redist_side callee;
    struct redist_part **caller_parts, **callee_parts;
    struct redist_shape *shapes;
};

struct prmi_layouts {
    int32_t callers, callees;
    size_t count;
    struct argument arguments[];
};

void prmi_caller_layout_put(struct sidl_buffer *to, const struct sidl_method *method,
                            struct sidl_reader shapes, const struct prmi_parts *parts)
{
    for (size_t i = 0; i <= method->count; i++) {
        if (!prmi_is_laid_out(&method->params[i], SIDL_MODE_INOUT))
            continue;
        struct redist_shape shape = {0};
        if (method->params[i].mode & SIDL_MODE_IN)
            prmi_shape_get(&shapes, &shape);
        prmi_shape_put(to, &shape);
        const struct prmi_setting *setting = prmi_parts_find(parts, method, i);
        sidl_put_block(to, setting ? setting->bytes.data : NULL, setting ? setting->bytes.size : 0);
    }
}

/* The grid attribute goes to the dimensions that are dealt, if it has as many entries. */
static void spread_grid(const char *attribute, const bool dealt[], size_t dims, int32_t grid[])
{
    int32_t entries[REDIST_MAX_DIMS] = {0};
    size_t count = 0;
    for (const char *at = attribute; at && count < REDIST_MAX_DIMS; count++) {
        entries[count] = (int32_t)strtol(at, NULL, 10);
        at = strchr(at, ',');
        at = at ? at + 1 : NULL;
    }
    size_t wanted = 0;
    for (size_t d = 0; d < dims; d++)
        wanted += dealt[d];
    for (size_t d = 0, next = 0; d < dims && wanted == count; d++)
        grid[d] = dealt[d] ? entries[next++] : 0;
}

static void put_callee_layout(struct sidl_buffer *to, const struct prmi_callee_layout *callee, size_t index)
{
    const struct sidl_param *param = &callee->method->params[index];
    const struct prmi_setting *setting = prmi_parts_find(callee->parts, callee->method, index);
    const size_t parts_size = setting ? setting->bytes.size : 0;
    int64_t deal[REDIST_MAX_DIMS] = {REDIST_BLOCK};
    int32_t grid[REDIST_MAX_DIMS] = {0};
    bool dealt[REDIST_MAX_DIMS] = {0};
    for (size_t d = 0; d < param->dimen; d++) {
        if (param->layout)
            deal[d] = param->layout[d];
        dealt[d] = parts_size > 0 || deal[d] != REDIST_WHOLE;
    }
    spread_grid(callee->grid, dealt, param->dimen, grid);
    sidl_put_u8(to, param->layout != NULL);
    sidl_put(to, deal, sizeof deal);
    sidl_put(to, grid, sizeof grid);
    sidl_put_block(to, setting ? setting->bytes.data : NULL, parts_size);
}

void prmi_layouts_put(struct sidl_buffer *to, const struct prmi_callee_layout *callee,
                      struct sidl_reader caller_layouts)
{
    sidl_put_u64(to, prmi_parts_hash(callee->parts, callee->method));
    for (size_t i = 0; i <= callee->method->count; i++) {
        if (prmi_is_laid_out(&callee->method->params[i], SIDL_MODE_INOUT))
            put_callee_layout(to, callee, i);
    }
    sidl_put(to, caller_layouts.at, caller_layouts.left);
}

/* An empty block is no part. */
static bool get_part(struct sidl_reader *from, struct redist_part **part, const char *name,
                     struct sidl_buffer *faults)
{
    const struct sidl_reader bytes = sidl_get_block(from);
    struct redist_error error = {0};
    if (bytes.left == 0 || *part)
        return true;
    *part = redist_part_decode(bytes.at, bytes.left, &error);
    if (!*part)
        prmi_fault_layout(faults, name, &error);
    return *part != NULL;
}

static bool get_callee_layout(struct sidl_reader *from, const struct prmi_layouts *layouts,
                              const struct sidl_param *param, struct argument *argument,
                              struct sidl_buffer *faults)
{
    argument->dims = param->dimen;
    argument->in_place = param->mode == SIDL_MODE_INOUT;
    argument->caller_parts = calloc((size_t)layouts->callers + 1, sizeof *argument->caller_parts);
    argument->callee_parts = calloc((size_t)layouts->callees, sizeof *argument->callee_parts);
    argument->shapes = calloc((size_t)layouts->callers + 1, sizeof *argument->shapes);
    if (!argument->caller_parts || !argument->callee_parts || !argument->shapes) {
        prmi_fault_layout(faults, param->name, &(struct redist_error){.out_of_memory = true});
        return false;
    }
    argument->callee =
        (struct redist_side){.callee = true,
                             .ranks = layouts->callees,
                             .parts = (const struct redist_part *const *)argument->callee_parts,
                             .otherwise = REDIST_DEALT,
                             .unnumbered = param->kind == SIDL_KIND_RARRAY};
    argument->declared = sidl_get_u8(from);
    sidl_get(from, argument->callee.deal, sizeof argument->callee.deal);
    sidl_get(from, argument->callee.grid, sizeof argument->callee.grid);
    struct sidl_reader parts = sidl_get_block(from);
    for (int32_t rank = 0; parts.left > 0 && rank < layouts->callees; rank++) {
        if (!get_part(&parts, &argument->callee_parts[rank], param->name, faults))
            return false;
    }
    if (parts.left > 0)
        prmi_fault_say(faults, PRMI_FAULT_LAYOUT,
                       "argument '%s': its parts were set for a whole cohort, but one rank is called alone. "
                       "Publish the object, or use its _getParallelURLs.",
                       param->name);
    return parts.left == 0;
}

static bool get_caller_layout(struct sidl_reader *from, struct prmi_layouts *layouts,
                              const struct sidl_method *method, struct sidl_buffer *faults)
{
    const uint32_t rank = sidl_get_u32(from);
    struct sidl_reader layout = sidl_get_block(from);
    from->failed |= rank >= (uint32_t)layouts->callers;
    for (size_t i = 0; i < layouts->count && !from->failed; i++) {
        struct argument *argument = &layouts->arguments[i];
        if (!argument->dims)
            continue;
        prmi_shape_get(&layout, &argument->shapes[rank]);
        if (!get_part(&layout, &argument->caller_parts[rank], method->params[i].name, faults))
            return false;
        from->failed |= layout.failed;
    }
    return true;
}

struct prmi_layouts *prmi_layouts_get(struct sidl_reader from, const struct sidl_method *method,
                                      int32_t callers, int32_t callees, struct sidl_buffer *faults)
{
    const size_t count = (size_t)method->count + 1;
    struct prmi_layouts *layouts = calloc(1, sizeof *layouts + count * sizeof(struct argument));
    if (!layouts) {
        prmi_fault_say(faults, PRMI_FAULT_MEMORY, "out of memory for its plan.");
        return NULL;
    }
    sidl_get_u64(&from); /* the hash */
    layouts->callers = callers;
    layouts->callees = callees;
    layouts->count = count;
    bool good = true;
    for (size_t i = 0; good && i < count; i++) {
        if (prmi_is_laid_out(&method->params[i], SIDL_MODE_INOUT))
            good = get_callee_layout(&from, layouts, &method->params[i], &layouts->arguments[i], faults);
    }
    for (int32_t i = 0; good && i < callers; i++)
        good = get_caller_layout(&from, layouts, method, faults);
    if (good && !from.failed)
        return layouts;
    if (good)
        prmi_fault_say(faults, PRMI_FAULT_PROTOCOL, "the layouts of its arguments came damaged.");
    prmi_layouts_free(layouts);
    return NULL;
}

static void free_parts(struct redist_part **parts, int32_t count)
{
    for (int32_t rank = 0; parts && rank < count; rank++)
        redist_part_free(parts[rank]);
    free(parts);
}

void prmi_layouts_free(struct prmi_layouts *layouts)
{
    for (size_t i = 0; layouts && i < layouts->count; i++) {
        free_parts(layouts->arguments[i].caller_parts, layouts->callers);
        free_parts(layouts->arguments[i].callee_parts, layouts->callees);
        free(layouts->arguments[i].shapes);
    }
    free(layouts);
}

struct redist_exchange *prmi_layouts_exchange(const struct prmi_layouts *layouts,
                                              const struct prmi_layouts *callees, size_t index,
                                              const struct redist_shape *returned, struct redist_error *error)
{
    const struct argument *argument = &layouts->arguments[index];
    struct redist_side callee = callees->arguments[index].callee;
    struct redist_side caller = {.ranks = layouts->callers,
                                 .parts = (const struct redist_part *const *)argument->caller_parts,
                                 .shapes = argument->shapes,
                                 .otherwise = REDIST_OWN_BOUNDS,
                                 .unnumbered = callee.unnumbered};
    if (!returned)
        return redist_exchange_create(argument->dims, &caller, &callee, error);
    callee.shapes = returned;
    if (!argument->in_place) {
        callee.otherwise = argument->declared ? REDIST_DEALT : REDIST_OWN_BOUNDS;
        caller.otherwise = REDIST_EVERYTHING;
        caller.shapes = NULL;
    }
    return redist_exchange_create(argument->dims, &callee, &caller, error);
}

bool prmi_layouts_share(const struct prmi_layouts *layouts, size_t index, int32_t rank, const int64_t lower[],
                        const int64_t upper[], struct redist_shape *shape, struct redist_part **part,
                        struct redist_error *error)
{
    const struct argument *argument = &layouts->arguments[index];
    return redist_share(argument->dims, &argument->callee, rank, lower, upper, shape, part, error);
}
