/* Starts a SimpleOrb on each rank, prints its object's URLs, and serves one client.
 *     prmi run -n 3 ./server */
#include <prmi.h>
#include <pthread.h>
#include <sidlx_rmi_SimpleOrb.h>
#include <stdio.h>
#include <stdlib.h>

#include "hello_World.h"

static sidlx_rmi_SimpleOrb start_orb(pthread_t *thread, sidl_BaseInterface *ex)
{
    sidlx_rmi_SimpleOrb orb = NULL;
    sidl_rmi_ProtocolFactory_addProtocol("simhandle", "sidlx.rmi.SimHandle", ex);
    SIDL_CHECK(*ex);
    orb = sidlx_rmi_SimpleOrb__create(ex);
    SIDL_CHECK(*ex);
    sidlx_rmi_SimpleOrb_requestLocalPort(orb, 0, ex);
    SIDL_CHECK(*ex);
    sidl_rmi_ServerRegistry_registerServer((sidl_rmi_ServerInfo)orb, ex);
    SIDL_CHECK(*ex);
    *thread = (pthread_t)sidlx_rmi_SimpleOrb_run(orb, ex);
EXIT:
    return orb;
}

static void print_urls(const struct sidl_string__array *urls)
{
    printf("URLs:");
    for (int32_t rank = 0; rank < sidl_string__array_length(urls, 0); rank++) {
        char *url = sidl_string__array_get1(urls, rank);
        printf(" %s", url);
        free(url);
    }
    printf("\n");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    sidl_BaseInterface ex;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static char line[BUFSIZ]; /* MPI_Init may take the buffer away, and the ranks' lines would then mix */
    setvbuf(stdout, line, _IOLBF, sizeof line);
    pthread_t thread = 0;
    sidlx_rmi_SimpleOrb orb = start_orb(&thread, &ex);
    SIDL_REPORT(ex);

    hello_World world = hello_World__create(&ex);
    SIDL_REPORT(ex);
    struct sidl_string__array *urls = hello_World__getParallelURLs(world, &ex);
    SIDL_REPORT(ex);
    if (rank == 0)
        print_urls(urls);
    sidl_string__array_deleteRef(urls);

    /* The ORB's threads only queue collective calls. They run here. */
    prmi_serve_clients(1, &ex);
    SIDL_REPORT(ex);

    hello_World_deleteRef(world, &ex);
    prmi_finalize(&ex);
    SIDL_REPORT(ex);
    sidlx_rmi_SimpleOrb_shutdown(orb, &ex);
    SIDL_REPORT(ex);
    pthread_join(thread, NULL);
    sidlx_rmi_SimpleOrb_deleteRef(orb, &ex);
    MPI_Finalize();
    return 0;
EXIT:
    return 1;
}
