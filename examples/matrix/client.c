/* Holds the rows of A dealt like cards, and has the server compute y = A x and y . y.
 *     prmi run -n 3 ./server : -n 2 ./client */
#include <prmi.h>
#include <stdio.h>

#include "matrix_Algebra.h"

enum { N = 100 };

/* With A[i][j] = i + j and x[j] = 1, y[i] is N i + N (N - 1) / 2. */
static double expected_y(int64_t i)
{
    return N * ((double)i + (N - 1) / 2.0);
}

/* Gives y . y, and counts the wrong elements of y. */
static double compute(matrix_Algebra algebra, int rank, int size, int *wrong, sidl_BaseInterface *ex)
{
    double norm = 0;
    const int32_t rows = (N - rank + size - 1) / size;
    struct sidl_double__array *a = sidl_double__array_create2dRow(rows, N);
    struct sidl_double__array *x = sidl_double__array_create1d(N);
    for (int32_t j = 0; j < N; j++) {
        sidl_double__array_set1(x, j, 1);
        for (int32_t row = 0; row < rows; row++)
            sidl_double__array_set2(a, row, j, rank + row * size + j);
    }

    struct sidl_double__array *y = matrix_Algebra_multiply(algebra, a, x, ex);
    SIDL_CHECK(*ex);
    for (int32_t row = 0; row < rows; row++)
        *wrong += sidl_double__array_get1(y, sidlLower(y, 0) + row) != expected_y(rank + row * size);
    norm = matrix_Algebra_dot(algebra, y, y, ex);
    sidl_double__array_deleteRef(y);
EXIT:
    sidl_double__array_deleteRef(x);
    sidl_double__array_deleteRef(a);
    return norm;
}

/* Says that this program deals the first dimension of these arguments cyclically. The second one is whole. */
static void set_layouts(matrix_Algebra algebra, sidl_BaseInterface *ex)
{
    const char *arguments[] = {"multiply.a", "multiply._retval", "dot.x", "dot.y"};
    sidl_prmi_ParallelArrayPart cyclic = sidl_prmi_ParallelArrayPart__create(ex);
    SIDL_CHECK(*ex);
    sidl_prmi_ParallelArrayPart_setPartToCyclic(cyclic, 0, ex);
    SIDL_CHECK(*ex);
    for (int i = 0; i < 4; i++) {
        prmi_set_part(algebra, arguments[i], cyclic, ex);
        SIDL_CHECK(*ex);
    }
    sidl_prmi_ParallelArrayPart_deleteRef(cyclic, ex);
EXIT:;
}

int main(void)
{
    sidl_BaseInterface ex;
    int rank, size, wrong = 0;
    matrix_Algebra algebra = matrix_Algebra__connectNamed("algebra", &ex);
    SIDL_REPORT(ex);
    MPI_Comm_rank(prmi_comm(), &rank);
    MPI_Comm_size(prmi_comm(), &size);

    set_layouts(algebra, &ex);
    SIDL_REPORT(ex);
    const double norm = compute(algebra, rank, size, &wrong, &ex);
    SIDL_REPORT(ex);
    printf("rank %d: y . y = %.0f, with %d wrong elements of y\n", rank, norm, wrong);

    matrix_Algebra_deleteRef(algebra, &ex);
    SIDL_REPORT(ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return wrong != 0;
EXIT:
    return 1;
}
