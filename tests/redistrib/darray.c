/* Block and cyclic layouts, and the default grid, against MPI's. */
#include <mpi.h>
#include <stdlib.h>

#include "redistrib/exchange/rehearsal.h"
#include "redistrib/layout/query.h"
#include "tests/support/random.h"
#include "tests/support/runner.h"

enum { MOST_DIMS = 3, LONGEST = 20, MOST_ELEMENTS = LONGEST * LONGEST * LONGEST };

/* The global row-major numbers of a rank's elements. Gives their count. */
static int list_by_mpi(const struct redist_side *side, int rank, int dims, const int lengths[], int numbers[])
{
    static int all[MOST_ELEMENTS];
    int ways[MOST_DIMS], blocks[MOST_DIMS], grid[MOST_DIMS], bytes;
    for (int i = 0; i < MOST_ELEMENTS; i++)
        all[i] = i;
    for (int dim = 0; dim < dims; dim++) {
        ways[dim] = side->common.deal[dim] == REDIST_WHOLE   ? MPI_DISTRIBUTE_NONE
                    : side->common.deal[dim] == REDIST_BLOCK ? MPI_DISTRIBUTE_BLOCK
                                                             : MPI_DISTRIBUTE_CYCLIC;
        blocks[dim] = side->common.deal[dim] > 0 ? (int)side->common.deal[dim] : MPI_DISTRIBUTE_DFLT_DARG;
        grid[dim] = side->common.deal[dim] == REDIST_WHOLE;
    }
    MPI_Datatype type;
    MPI_Dims_create(side->common.ranks, dims, grid);
    MPI_Type_create_darray(side->common.ranks, rank, dims, lengths, ways, blocks, grid, MPI_ORDER_C, MPI_INT,
                           &type);
    MPI_Type_commit(&type);
    MPI_Type_size(type, &bytes);
    MPI_Sendrecv(all, 1, type, 0, 0, numbers, bytes / (int)sizeof(int), MPI_INT, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
    return bytes / (int)sizeof(int);
}

static bool agrees(const struct redist_side *side, int rank, int dims, const int lengths[])
{
    static int numbers[MOST_ELEMENTS];
    const int count = list_by_mpi(side, rank, dims, lengths, numbers);
    struct redist_error error;
    struct redist_shape shape;
    struct redist_part *part;
    struct redist_axis *axes[MOST_DIMS];
    CU_ASSERT_FATAL(redist_rehearse_share(side, rank, (int64_t[MOST_DIMS]){0},
                                          (int64_t[]){lengths[0] - 1, lengths[1] - 1, lengths[2] - 1}, &shape,
                                          &part, &error));
    int64_t elements = 1;
    for (int dim = 0; dim < dims; dim++) {
        axes[dim] = redist_part_axis(part, dim, rank, side->common.ranks, false, &error);
        elements *= axes[dim]->list.length;
    }
    bool is_same = elements == count;
    for (int i = 0; i < count && is_same; i++) {
        int64_t number = 0;
        for (int64_t dim = dims - 1, rest = i, scale = 1; dim >= 0;
             rest /= axes[dim]->list.length, scale *= lengths[dim--])
            number += scale * redist_list_index(&axes[dim]->list, rest % axes[dim]->list.length);
        is_same = number == numbers[i];
    }
    for (int dim = 0; dim < dims; dim++)
        redist_axis_release(axes[dim]);
    redist_part_release(part);
    return is_same;
}

TEST(dealing_agrees_with_mpi_type_create_darray)
{
    struct random random = random_start();
    MPI_Init(NULL, NULL);
    for (int round = 0; round < 500; round++) {
        const int dims = (int)random_between(&random, 1, MOST_DIMS);
        struct redist_side side = {
            .common = {.callee = true, (int32_t)random_between(&random, 1, 24), dims, REDIST_DEALT}};
        int lengths[MOST_DIMS];
        for (int dim = 0; dim < MOST_DIMS; dim++) {
            lengths[dim] = (int)random_between(&random, 1, LONGEST);
            side.common.deal[dim] = random_between(&random, -1, 4);
        }
        side.common.deal[round % dims] =
            side.common.deal[round % dims] == REDIST_WHOLE ? REDIST_BLOCK : side.common.deal[round % dims];
        for (int rank = 0; rank < side.common.ranks; rank++)
            CU_ASSERT_FATAL(agrees(&side, rank, dims, lengths));
    }
    MPI_Finalize();
    test_keep_descriptors();
}
