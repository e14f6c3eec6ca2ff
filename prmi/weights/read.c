/* Reads this rank's slice of a weight file's links, and checks that all ranks have read the same file. */
#include "prmi/weights/read.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "prmi/cohort/fault.h"
#include "prmi/weights/matrix.h"
#include "sidl/runtime/object/raise.h"

enum { CHUNK_LINKS = 1 << 16 };

/* Where a rank's slice begins. The first ranks get one link more. */
static size_t slice_start(size_t links, int32_t rank, int32_t ranks)
{
    return links / (size_t)ranks * (size_t)rank + MIN((size_t)rank, links % (size_t)ranks);
}

/* Messages count links from 1, as the file counts addresses. */
static bool refuse_fill(const struct prmi_dataset *dataset, const struct prmi_variable *variable, size_t link,
                        sidl_BaseInterface *ex)
{
    return prmi_dataset_damaged(dataset, ex, "'%s' was never written for link %zu, and has its fill value",
                                variable->name, link + 1);
}

static bool is_address(const struct prmi_dataset *dataset, const struct prmi_matrix_side *side, size_t link,
                       double address, sidl_BaseInterface *ex)
{
    if (address == side->addresses.fill)
        return refuse_fill(dataset, &side->addresses, link, ex);
    if (address < 1 || address > (double)side->cells)
        return prmi_dataset_damaged(dataset, ex,
                                    "'%s' is %.0f for link %zu, but addresses go from 1 to %" PRId64,
                                    side->addresses.name, address, link + 1, side->cells);
    return true;
}

static bool is_weight(const struct prmi_dataset *dataset, const struct prmi_variable *weights, size_t link,
                      double weight, sidl_BaseInterface *ex)
{
    if (!isfinite(weight))
        return prmi_dataset_damaged(dataset, ex, "'%s' is %g for link %zu, but weights must be finite",
                                    weights->name, weight, link + 1);
    if (weight == weights->fill && weight != 0)
        return refuse_fill(dataset, weights, link, ex);
    return true;
}

/* Appends to `links`. `scratch` has room for all the columns of the three variables. */
static void read_chunk(const struct prmi_dataset *dataset, const struct prmi_matrix *matrix, size_t first,
                       size_t count, double scratch[], struct redist_links *links, sidl_BaseInterface *ex)
{
    double *targets = scratch;
    double *sources = targets + count;
    double *weights = sources + count;
    if (!prmi_dataset_read(dataset, &matrix->target.addresses, first, count, targets, ex) ||
        !prmi_dataset_read(dataset, &matrix->source.addresses, first, count, sources, ex) ||
        !prmi_dataset_read(dataset, &matrix->weights, first, count, weights, ex))
        return;
    for (size_t i = 0; i < count; i++) {
        const double weight = weights[i * matrix->weights.columns];
        if (!is_address(dataset, &matrix->target, first + i, targets[i], ex) ||
            !is_address(dataset, &matrix->source, first + i, sources[i], ex) ||
            !is_weight(dataset, &matrix->weights, first + i, weight, ex))
            return;
        if (weight != 0)
            links->each[links->count++] =
                (struct redist_link){(uint32_t)(targets[i] - 1), (uint32_t)(sources[i] - 1), weight};
    }
}

static void read_slice(const struct prmi_dataset *dataset, const struct prmi_matrix *matrix,
                       const struct prmi_cohort *cohort, struct redist_weights *weights,
                       sidl_BaseInterface *ex)
{
    const size_t start = slice_start(matrix->weights.rows, cohort->rank, cohort->size);
    const size_t end = slice_start(matrix->weights.rows, cohort->rank + 1, cohort->size);
    double *scratch = malloc(CHUNK_LINKS * (2 + matrix->weights.columns) * sizeof *scratch);
    weights->links = redist_links_create(end - start);
    weights->source = matrix->source.shape;
    weights->target = matrix->target.shape;
    if (!scratch || !weights->links)
        sidl_raise(ex, "sidl.MemAllocException", "out of memory for %zu links of the weight file %s",
                   end - start, dataset->path);
    for (size_t first = start; first < end && !*ex; first += CHUNK_LINKS)
        read_chunk(dataset, matrix, first, MIN(CHUNK_LINKS, end - first), scratch, weights->links, ex);
    free(scratch);
}

/* What the ranks compare, in words. */
static void summarize(const struct prmi_dataset *dataset, const struct prmi_matrix *matrix,
                      struct sidl_buffer *summary)
{
    const struct redist_grid_shape *source = &matrix->source.shape;
    const struct redist_grid_shape *target = &matrix->target.shape;
    sidl_buffer_printf(summary, "%" PRIu64 " bytes and %zu links", dataset->size, matrix->weights.rows);
    if (source->dims)
        sidl_buffer_printf(summary, " from %s",
                           redist_join(source->length, (int32_t)source->dims, " x ").text);
    if (target->dims)
        sidl_buffer_printf(summary, " to %s", redist_join(target->length, (int32_t)target->dims, " x ").text);
}

/* Collective, also with an exception pending. */
static bool is_same_everywhere(const struct prmi_cohort *cohort, const char *path, const char *summary,
                               sidl_BaseInterface *ex)
{
    struct sidl_buffer first = {0};
    sidl_put_text(&first, path);
    sidl_put_text(&first, summary);
    const bool all_have_read = prmi_cohort_broadcast(cohort, &first, ex);
    struct sidl_reader reader = sidl_reader_of(first.data, first.size);
    const char *first_path = sidl_get_text(&reader);
    const char *first_summary = sidl_get_text(&reader);
    if (all_have_read && strcmp(first_summary, summary) != 0)
        sidl_raise(
            ex, PRMI_LAYOUT_EXCEPTION,
            "the ranks have different weight files: %s on rank 0 has %s, but %s on rank %d has %s. Give "
            "all the same file.",
            first_path, first_summary, path, cohort->rank, summary);
    sidl_buffer_free(&first);
    return all_have_read && prmi_cohort_agree(cohort, ex);
}

void prmi_weights_read(const struct prmi_cohort *cohort, const char *path, bool first_order,
                       struct redist_weights *weights, sidl_BaseInterface *ex)
{
    struct prmi_dataset dataset;
    struct prmi_matrix matrix;
    struct sidl_buffer summary = {0};
    if (prmi_dataset_open(&dataset, path, ex)) {
        if (prmi_matrix_find(&dataset, first_order, &matrix, ex)) {
            summarize(&dataset, &matrix, &summary);
            read_slice(&dataset, &matrix, cohort, weights, ex);
        }
        prmi_dataset_close(&dataset);
    }
    if (summary.failed)
        sidl_raise_memory(ex, "weights");
    /* Where a writer turns filling off, what it never wrote is zeros. */
    if (is_same_everywhere(cohort, path, sidl_buffer_text(&summary), ex) &&
        !prmi_cohort_any(cohort, weights->links->count > 0, ex))
        prmi_dataset_damaged(&dataset, ex, "all its weights are 0, as if they were never written");
    sidl_buffer_free(&summary);
}
