/* Usage: member FILE [world | program | context]
 * Starts the library: by default, on MPI_COMM_WORLD, on a communicator of its program's own, or with a
 * context. Writes to FILE.RANK the world rank at which its cohort begins and the cohort's size, or its
 * exception. */
#include <prmi.h>
#include <stdio.h>
#include <string.h>

#include "sidl_prmi_MPIParallelContext.h"

static void start(const char *way, sidl_BaseInterface *ex)
{
    if (strcmp(way, "program") == 0) {
        int *program;
        int found;
        MPI_Comm comm;
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void *)&program, &found);
        MPI_Comm_split(MPI_COMM_WORLD, *program, 0, &comm);
        prmi_init(comm, ex);
        MPI_Comm_free(&comm);
    } else if (strcmp(way, "context") == 0) {
        sidl_prmi_MPIParallelContext context = sidl_prmi_MPIParallelContext__create(ex);
        sidl_BaseInterface ignored;
        prmi_init_context((sidl_prmi_ParallelContext)context, ex);
        sidl_prmi_MPIParallelContext_deleteRef(context, &ignored);
    } else {
        prmi_init(strcmp(way, "world") == 0 ? MPI_COMM_WORLD : MPI_COMM_NULL, ex);
    }
}

static void describe(int world_rank)
{
    int size;
    MPI_Comm_size(prmi_comm(), &size);
    MPI_Bcast(&world_rank, 1, MPI_INT, 0, prmi_comm());
    fprintf(stderr, "%d/%d\n", world_rank, size);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sidl_BaseInterface ex;
    start(argc > 2 ? argv[2] : "", &ex);
    char name[256];
    snprintf(name, sizeof name, "%s.%d", argv[1], rank);
    if (!freopen(name, "w", stderr))
        return 2;
    if (ex) {
        sidl_BaseInterface ignored;
        sidl_report_exception(ex);
        sidl_BaseInterface_deleteRef(ex, &ignored);
    } else {
        describe(rank);
    }
    fflush(stderr);
    MPI_Finalize();
    return 0;
}
