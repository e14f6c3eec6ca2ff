/* Makes one collective call over simhandle://, with the URLs that the server printed.
 *     prmi run -n 2 ./client URL... */
#include <prmi.h>
#include <stdio.h>

#include "hello_World.h"

int main(int argc, char **argv)
{
    sidl_BaseInterface ex;
    sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", &ex);
    SIDL_REPORT(ex);

    struct sidl_string__array *urls = sidl_string__array_create1d(argc - 1);
    for (int i = 1; i < argc; i++)
        sidl_string__array_set1(urls, i - 1, argv[i]);
    hello_World world = hello_World__connectParallel(urls, &ex);
    sidl_string__array_deleteRef(urls);
    SIDL_REPORT(ex);

    const int32_t count = hello_World_greet(world, "world", &ex);
    SIDL_REPORT(ex);
    printf("%d ranks said hello\n", count);

    hello_World_deleteRef(world, &ex);
    SIDL_REPORT(ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    return 0;
EXIT:
    return 1;
}
