/* Finds the matrix in a SCRIP or NCAR-CSM file. Attributes are optional, so the variables tell which it is.
 */
#include "prmi/weights/matrix.h"

#include "prmi/cohort/fault.h"
#include "prmi/weights/read.h"
#include "sidl/runtime/object/raise.h"

struct side_names {
    const char *addresses, *size, *shape;
};

static const struct family {
    struct side_names source, target;
    const char *weights;
    int weight_dims;
    const char *further_weights; /* where those after the first are apart */
} families[] = {
    {{"src_address", "src_grid_size", "src_grid_dims"},
     {"dst_address", "dst_grid_size", "dst_grid_dims"},
     "remap_matrix",
     2,
     NULL},
    {{"col", "n_a", "src_grid_dims"}, {"row", "n_b", "dst_grid_dims"}, "S", 1, "S2"},
};

/* Addresses alone count too, so that the message can name what is missing. */
static const struct family *family_of(const struct prmi_dataset *dataset)
{
    const struct family *partial = NULL;
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (prmi_dataset_has_variable(dataset, families[i].weights))
            return &families[i];
        if (prmi_dataset_has_variable(dataset, families[i].source.addresses))
            partial = &families[i];
    }
    return partial;
}

static bool is_plain_product(const struct prmi_dataset *dataset, size_t weights, bool first_order,
                             sidl_BaseInterface *ex)
{
    enum { SECOND_ORDER = 3, BICUBIC = 4 };
    if (prmi_dataset_says(dataset, "map_method", "Largest"))
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "the weight file %s is for the largest area fraction, which picks one source's value and is not "
            "a weighted sum. Make nearest-neighbour or conservative weights.",
            dataset->path);
    else if (weights == SECOND_ORDER && !first_order)
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "the weight file %s has three weights for each link: it is second-order conservative, and needs "
            "the field's gradients. Weights.readFirstOrder takes the first-order map from it.",
            dataset->path);
    else if (weights == BICUBIC)
        sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
                   "the weight file %s has four weights for each link: it is bicubic, and needs the field's "
                   "gradients. Make bilinear weights, or ESMF's patch weights.",
                   dataset->path);
    else if (weights != 1 && weights != SECOND_ORDER)
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "the weight file %s has %zu weights for each link, so it is not a plain weighted sum. Make "
            "weights with one for each link.",
            dataset->path, weights);
    return !*ex;
}

static bool find_weights(const struct prmi_dataset *dataset, const struct family *family, bool first_order,
                         struct prmi_variable *weights, sidl_BaseInterface *ex)
{
    struct prmi_variable further = {0};
    if (!prmi_dataset_variable(dataset, family->weights, PRMI_REALS, family->weight_dims, weights, ex))
        return false;
    if (weights->rows == 0 || weights->columns == 0)
        return prmi_dataset_damaged(dataset, ex, "it has no links");
    if (family->further_weights && prmi_dataset_has_variable(dataset, family->further_weights) &&
        !prmi_dataset_variable(dataset, family->further_weights, PRMI_REALS, 2, &further, ex))
        return false;
    return is_plain_product(dataset, weights->columns + further.columns, first_order, ex);
}

static bool refuse_size(const struct prmi_dataset *dataset, const char *name, sidl_BaseInterface *ex)
{
    sidl_raise(ex, PRMI_LAYOUT_EXCEPTION,
               "the weight file %s has too large a grid in '%s': the most is %" PRId64 " cells.",
               dataset->path, name, REDIST_MAX_GRID_CELLS);
    return false;
}

static bool read_shape(const struct prmi_dataset *dataset, const char *name, struct prmi_matrix_side *side,
                       sidl_BaseInterface *ex)
{
    struct prmi_variable variable;
    double lengths[REDIST_MAX_DIMS];
    if (!prmi_dataset_variable(dataset, name, PRMI_INTEGERS, 1, &variable, ex))
        return false;
    if (variable.rows < 1 || variable.rows > REDIST_MAX_DIMS)
        return prmi_dataset_damaged(dataset, ex, "'%s' has %zu lengths, and a grid has 1 to %d", name,
                                    variable.rows, REDIST_MAX_DIMS);
    if (!prmi_dataset_read(dataset, &variable, 0, variable.rows, lengths, ex))
        return false;
    double cells = 1;
    for (size_t dim = 0; dim < variable.rows; dim++) {
        if (lengths[dim] == variable.fill)
            return prmi_dataset_damaged(dataset, ex, "'%s' was never written", name);
        if (lengths[dim] < 1)
            return prmi_dataset_damaged(dataset, ex, "'%s' has a length of %.0f", name, lengths[dim]);
        cells *= lengths[dim];
        if (cells > (double)REDIST_MAX_GRID_CELLS)
            return refuse_size(dataset, name, ex);
        side->shape.length[side->shape.dims++] = (int64_t)lengths[dim];
    }
    side->cells = (int64_t)cells;
    return true;
}

static bool find_grid(const struct prmi_dataset *dataset, const struct side_names *names,
                      struct prmi_matrix_side *side, sidl_BaseInterface *ex)
{
    side->cells = REDIST_MAX_GRID_CELLS;
    if (prmi_dataset_has_variable(dataset, names->shape) && !read_shape(dataset, names->shape, side, ex))
        return false;
    size_t size;
    if (!prmi_dataset_dimension(dataset, names->size, &size))
        return true;
    if (size == 0)
        return prmi_dataset_damaged(dataset, ex, "'%s' is 0", names->size);
    if (size > (uint64_t)REDIST_MAX_GRID_CELLS)
        return refuse_size(dataset, names->size, ex);
    if (side->shape.dims == 0) {
        side->cells = (int64_t)size;
        side->shape = (struct redist_grid_shape){1, {side->cells}};
    }
    if (side->cells != (int64_t)size)
        return prmi_dataset_damaged(dataset, ex, "'%s' is %s, but '%s' is %zu", names->shape,
                                    redist_join(side->shape.length, (int32_t)side->shape.dims, " x ").text,
                                    names->size, size);
    return true;
}

static bool find_side(const struct prmi_dataset *dataset, const struct side_names *names,
                      const struct prmi_variable *weights, struct prmi_matrix_side *side,
                      sidl_BaseInterface *ex)
{
    if (!prmi_dataset_variable(dataset, names->addresses, PRMI_INTEGERS, 1, &side->addresses, ex))
        return false;
    if (side->addresses.rows != weights->rows)
        return prmi_dataset_damaged(dataset, ex, "'%s' has %zu links, but '%s' has %zu", names->addresses,
                                    side->addresses.rows, weights->name, weights->rows);
    return find_grid(dataset, names, side, ex);
}

bool prmi_matrix_find(const struct prmi_dataset *dataset, bool first_order, struct prmi_matrix *matrix,
                      sidl_BaseInterface *ex)
{
    *matrix = (struct prmi_matrix){0};
    const struct family *family = family_of(dataset);
    if (!family) {
        sidl_raise(
            ex, PRMI_IO_EXCEPTION,
            "%s is not a weight file, or its matrix was never written: it has neither SCRIP's variable "
            "'remap_matrix' nor ESMF's 'S'.",
            dataset->path);
        return false;
    }
    return find_weights(dataset, family, first_order, &matrix->weights, ex) &&
           find_side(dataset, &family->source, &matrix->weights, &matrix->source, ex) &&
           find_side(dataset, &family->target, &matrix->weights, &matrix->target, ex);
}
