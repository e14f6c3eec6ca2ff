/* The method of hello.World. */
#include "hello_World_Impl.h"

/* DO-NOT-DELETE splicer.begin(hello.World._includes) */
#include <prmi.h>
#include <stdio.h>
/* DO-NOT-DELETE splicer.end(hello.World._includes) */

int32_t impl_hello_World_greet(hello_World self, const char *name, sidl_BaseInterface *_ex)
{
    *_ex = NULL;
    /* DO-NOT-DELETE splicer.begin(hello.World.greet) */
    (void)self;
    int rank;
    MPI_Comm_rank(prmi_comm(), &rank);
    printf("Hello, %s, from rank %d\n", name, rank);
    return 1;
    /* DO-NOT-DELETE splicer.end(hello.World.greet) */
}
