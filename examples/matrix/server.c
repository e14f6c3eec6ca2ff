/* The server. It serves one client, and ends. */
#include <prmi.h>

#include "matrix_Algebra.h"

int main(void)
{
    sidl_BaseInterface ex;
    matrix_Algebra algebra = matrix_Algebra__create(&ex);
    SIDL_REPORT(ex);
    prmi_publish(algebra, "algebra", &ex);
    SIDL_REPORT(ex);
    prmi_serve_clients(1, &ex);
    SIDL_REPORT(ex);
    matrix_Algebra_deleteRef(algebra, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
