/* The methods of matrix.Algebra. A block arrives in an array whose bounds are its global indices. */
#include "matrix_Algebra_Impl.h"

/* DO-NOT-DELETE splicer.begin(matrix.Algebra._includes) */
#include <prmi.h>
/* DO-NOT-DELETE splicer.end(matrix.Algebra._includes) */

struct sidl_double__array *impl_matrix_Algebra_multiply(matrix_Algebra self, struct sidl_double__array *a,
                                                        struct sidl_double__array *x, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(matrix.Algebra.multiply) */
    (void)self;
    struct sidl_double__array *y = sidl_double__array_createCol(1, &sidlLower(a, 0), &sidlUpper(a, 0));
    for (int32_t i = sidlLower(a, 0); i <= sidlUpper(a, 0); i++) {
        sidlArrayElem1(y, i) = 0;
        for (int32_t j = sidlLower(a, 1); j <= sidlUpper(a, 1); j++)
            sidlArrayElem1(y, i) += sidlArrayElem2(a, i, j) * sidl_double__array_get1(x, j);
    }
    return y;
    /* DO-NOT-DELETE splicer.end(matrix.Algebra.multiply) */
}

double impl_matrix_Algebra_dot(matrix_Algebra self, struct sidl_double__array *x,
                               struct sidl_double__array *y, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(matrix.Algebra.dot) */
    (void)self;
    double sum = 0;
    for (int32_t i = sidlLower(x, 0); i <= sidlUpper(x, 0); i++)
        sum += sidlArrayElem1(x, i) * sidl_double__array_get1(y, i);
    return sum;
    /* DO-NOT-DELETE splicer.end(matrix.Algebra.dot) */
}
