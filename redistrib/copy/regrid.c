/* Multiplies a receiver's staging array by its share of the weights. Every loop here adds a row's products in
 * the same order, in double, so the bits do not depend on which one runs. */
#include "redistrib/plan/piece.h"

#define KERNEL static inline __attribute__((always_inline))

/* The links of so many rows stay in the cache while each field and level takes its turn. */
enum { ROWS_AT_ONCE = 1024 };
/* So many planes share each reading of a link. */
enum { PLANES_AT_ONCE = 4 };
enum { AHEAD = 512 }; /* links */

/* One real number for each cell of both grids: a level, a field, or half of a complex one. */
struct plane {
    const char *sources;
    char *targets;
    int64_t source_stride, target_stride; /* bytes */
    const int64_t *offsets;               /* of the rows at hand, where no one stride will do; else NULL */
    const unsigned char *offered, *written;
    int64_t offered_stride, written_stride;
};

KERNEL double load(const char *at, bool is_single)
{
    return is_single ? (double)*(const float *)(const void *)at : *(const double *)(const void *)at;
}

KERNEL void store(char *at, double value, bool is_single)
{
    if (is_single)
        *(float *)(void *)at = (float)value;
    else
        *(double *)(void *)at = value;
}

/* Planes in which every row is written, from sources that lie side by side. */
struct batch {
    const char *sources[PLANES_AT_ONCE];
    char *targets[PLANES_AT_ONCE];
    int64_t target_stride;
    int count;
};

KERNEL void add_link(double sums[], const struct batch *batch, int count, double weight, int64_t column,
                     bool is_single)
{
    const int64_t offset = column * (int64_t)(is_single ? sizeof(float) : sizeof(double));
#pragma GCC unroll 4
    for (int plane = 0; plane < count; plane++)
        sums[plane] += weight * load(batch->sources[plane] + offset, is_single);
}

KERNEL void multiply_plainly(const struct redist_matrix *matrix, struct batch batch,
                             struct redist_bounds rows, int count, bool is_single)
{
    const uint32_t *starts = matrix->starts;
    const uint32_t *columns = matrix->columns;
    const double *weights = matrix->weights;
    size_t link = starts[rows.lower];
    for (int64_t row = rows.lower; row <= rows.upper; row++) {
        const size_t last = starts[row + 1];
        double sums[PLANES_AT_ONCE] = {0};
        __builtin_prefetch(weights + link + AHEAD);
        __builtin_prefetch(columns + link + AHEAD);
        for (; link + 4 <= last; link += 4) {
#pragma GCC unroll 4
            for (size_t k = 0; k < 4; k++)
                add_link(sums, &batch, count, weights[link + k], columns[link + k], is_single);
        }
        for (; link < last; link++)
            add_link(sums, &batch, count, weights[link], columns[link], is_single);
#pragma GCC unroll 4
        for (int plane = 0; plane < count; plane++)
            store(batch.targets[plane] + row * batch.target_stride, sums[plane], is_single);
    }
}

KERNEL void multiply_batch(const struct redist_matrix *matrix, const struct batch *batch,
                           struct redist_bounds rows, bool is_single)
{
    if (batch->count == 1)
        multiply_plainly(matrix, *batch, rows, 1, is_single);
    else if (batch->count == 2)
        multiply_plainly(matrix, *batch, rows, 2, is_single);
    else if (batch->count == 3)
        multiply_plainly(matrix, *batch, rows, 3, is_single);
    else if (batch->count == PLANES_AT_ONCE)
        multiply_plainly(matrix, *batch, rows, PLANES_AT_ONCE, is_single);
}

KERNEL void multiply(const struct redist_matrix *matrix, const struct plane *plane, int64_t from, int64_t end,
                     bool is_single)
{
    for (int64_t row = from; row < end; row++) {
        if (plane->written && !plane->written[row * plane->written_stride])
            continue;
        double sum = 0;
        double total = 0;
        for (size_t link = matrix->starts[row]; link < matrix->starts[row + 1]; link++) {
            const int64_t column = matrix->columns[link];
            if (plane->offered && !plane->offered[column * plane->offered_stride])
                continue;
            sum += matrix->weights[link] * load(plane->sources + column * plane->source_stride, is_single);
            total += matrix->weights[link];
        }
        store(plane->targets + (plane->offsets ? plane->offsets[row - from] : row * plane->target_stride),
              matrix->renormalizes ? sum / total : sum, is_single);
    }
}

struct product {
    const struct redist_plan *plan;
    const struct redist_view *staging, *view;
    bool is_single;
    int64_t from, end; /* the rows at hand */
    struct batch batch;
};

static void end_batch(struct product *product)
{
    const struct redist_bounds rows = {product->from, product->end - 1};
    if (product->is_single)
        multiply_batch(product->plan->matrix, &product->batch, rows, true);
    else
        multiply_batch(product->plan->matrix, &product->batch, rows, false);
    product->batch.count = 0;
}

static void add_to_batch(struct product *product, const struct plane *plane)
{
    struct batch *batch = &product->batch;
    batch->sources[batch->count] = plane->sources;
    batch->targets[batch->count] = plane->targets;
    batch->target_stride = plane->target_stride;
    if (++batch->count == PLANES_AT_ONCE)
        end_batch(product);
}

static void multiply_plane(struct product *product, const struct plane *plane)
{
    const struct redist_matrix *matrix = product->plan->matrix;
    const bool is_plain =
        !plane->written && !plane->offered && !plane->offsets && !matrix->renormalizes &&
        plane->source_stride == (int64_t)(product->is_single ? sizeof(float) : sizeof(double));
    if (is_plain)
        add_to_batch(product, plane);
    else if (product->is_single)
        multiply(matrix, plane, product->from, product->end, true);
    else
        multiply(matrix, plane, product->from, product->end, false);
}

/* Goes through the dimensions from `dim` down that pass through, and then the halves of an element. */
static void multiply_planes(struct product *product, struct plane plane, int32_t dim)
{
    const struct redist_plan *plan = product->plan;
    const int64_t size = (int64_t)product->view->element_size;
    if (dim < 0) {
        const int64_t half = product->is_single ? sizeof(float) : sizeof(double);
        for (int64_t done = 0; done < size; done += half, plane.sources += half, plane.targets += half)
            multiply_plane(product, &plane);
        return;
    }
    const struct redist_dims faster = {0, dim};
    const int64_t length = redist_among(plan->matrix->dims, dim) ? 1 : plan->lengths[dim];
    for (int64_t at = 0; at < length; at++) {
        struct plane each = plane;
        each.sources += at * product->staging->stride[dim] * size;
        each.targets += at * product->view->stride[dim] * size;
        each.offered = plane.offered ? plane.offered + at * redist_volume(plan->lengths, faster) : NULL;
        each.written = plane.written ? plane.written + at * redist_volume(plan->shape.length, faster) : NULL;
        multiply_planes(product, each, dim - 1);
    }
}

void redist_regrid(const struct redist_plan *plan, enum reduce_type type, const struct redist_view *staging,
                   const struct redist_view *view)
{
    const struct redist_matrix *matrix = plan->matrix;
    const struct redist_dims faster = {0, matrix->dims.first};
    const int64_t size = (int64_t)view->element_size;
    struct product product = {plan, staging, view,
                              .is_single = type == REDUCE_FLOAT || type == REDUCE_FCOMPLEX};
    int64_t offsets[ROWS_AT_ONCE];
    int64_t stride;
    const bool is_flat = redist_is_flat(plan->shape.length, matrix->dims, view->stride, &stride);
    const struct plane plane = {staging->first,
                                view->first,
                                staging->stride[matrix->dims.first] * size,
                                stride * size,
                                is_flat ? NULL : offsets,
                                matrix->offered,
                                matrix->written,
                                redist_volume(plan->lengths, faster),
                                redist_volume(plan->shape.length, faster)};
    for (; product.from < matrix->rows; product.from = product.end) {
        product.end = redist_min(product.from + ROWS_AT_ONCE, matrix->rows);
        for (int64_t row = product.from; !is_flat && row < product.end; row++)
            offsets[row - product.from] =
                redist_unfold(plan->shape.length, matrix->dims, view->stride, row) * size;
        multiply_planes(&product, plane, plan->dims - 1);
        end_batch(&product);
    }
}
