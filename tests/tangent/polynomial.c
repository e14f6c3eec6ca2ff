/* The example of the Odyssee report: rank 0 deals out x, each of three ranks makes one term of a.x, and a
 * reduction adds them. */
#include "tests/support/require.h"

#include <prmi_tangent.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    double coefficients[3] = {0};
    double x = 0;
    double x_tl = 0;
    if (rank == 0) {
        const double point[] = {10, 5, 2};
        const double direction[] = {0, 1, 0};
        for (int i = 0; i < 3; i++) {
            coefficients[i] = i + 1;
        }
        for (int other = 1; other < 3; other++) {
            REQUIRE(!prmi_send_tl(&point[other], 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &direction[other]));
        }
        x = point[0];
        x_tl = direction[0];
    } else {
        REQUIRE(!prmi_recv_tl(&x, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, &x_tl));
    }
    REQUIRE(!prmi_bcast_tl(coefficients, 3, MPI_DOUBLE, 0, MPI_COMM_WORLD, NULL));

    double term = coefficients[rank] * x;
    double term_tl = coefficients[rank] * x_tl;
    double sum = 0;
    double sum_tl = 0;
    REQUIRE(!prmi_reduce_tl(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD, &term_tl, &sum_tl));
    if (rank == 0) {
        printf("value %.1f derivative %.1f\n", sum, sum_tl);
    }
    MPI_Finalize();
    return 0;
}
