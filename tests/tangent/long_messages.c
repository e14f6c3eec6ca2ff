/* Blocking messages from rank 0 to rank 1, on both sides of the length from which MPICH is given the user's
 * own buffers. */
#include "tests/support/require.h"

#include <prmi_tangent.h>

enum { SHORTEST_VIEWED = 512, LONG = 100000, ROOM = LONG + 1, UNTOUCHED = -1 };

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40000000
static const bool HAS_VIEWS = true;
#else
static const bool HAS_VIEWS = false;
#endif

static double arrays[2][ROOM];
static const void *given_to_mpi;
static int rank;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    given_to_mpi = buf;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    given_to_mpi = buf;
    return PMPI_Recv(buf, count, datatype, source, tag, comm, status);
}

static void try_message(int count, int room, bool sends_active, bool receives_active)
{
    /* The derivatives lie after the values on one rank, and before them on the other. */
    double *values = arrays[rank];
    double *derivatives = arrays[1 - rank];
    for (int i = 0; i < ROOM; i++) {
        values[i] = rank == 0 ? i : UNTOUCHED;
        derivatives[i] = rank == 0 ? i + 0.5 : UNTOUCHED;
    }
    if (rank == 0) {
        REQUIRE(!prmi_send_tl(values, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD,
                              sends_active ? derivatives : NULL));
        REQUIRE((given_to_mpi == values) == (HAS_VIEWS && count >= SHORTEST_VIEWED));
        return;
    }
    MPI_Status status;
    int received;
    REQUIRE(!prmi_recv_tl(values, room, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &status,
                          receives_active ? derivatives : NULL));
    REQUIRE((given_to_mpi == values) == (HAS_VIEWS && room >= SHORTEST_VIEWED));
    MPI_Get_count(&status, MPI_DOUBLE, &received);
    REQUIRE(received == 2 * count);
    for (int i = 0; i < ROOM; i++) {
        const double sent_derivative = sends_active ? i + 0.5 : 0;
        REQUIRE(values[i] == (i < count ? i : UNTOUCHED));
        REQUIRE(derivatives[i] == (i < count && receives_active ? sent_derivative : UNTOUCHED));
    }
}

static void try_without_peer(void)
{
    REQUIRE(!prmi_send_tl(NULL, LONG, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD, NULL));
    REQUIRE(!prmi_recv_tl(NULL, LONG, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, NULL));
}

static void try_short_receive(void)
{
    MPI_Comm lenient;
    MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    int error = rank == 0 ? prmi_send_tl(arrays[0], LONG, MPI_DOUBLE, 1, 0, lenient, arrays[1])
                          : prmi_recv_tl(arrays[0], LONG / 2, MPI_DOUBLE, 0, 0, lenient, MPI_STATUS_IGNORE,
                                         arrays[1]);
    MPI_Error_class(error, &error);
    REQUIRE(error == (rank == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE));
    MPI_Comm_free(&lenient);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int counts[] = {0, 1, SHORTEST_VIEWED - 1, SHORTEST_VIEWED, LONG};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        for (int active = 0; active < 4; active++) {
            try_message(counts[i], counts[i], active & 1, active & 2);
            try_message(counts[i], ROOM, active & 1, active & 2);
        }
    }
    try_without_peer();
    /* Open MPI 4.1 itself writes past the end of a receive that is too short for a long message. */
    if (HAS_VIEWS) {
        try_short_receive();
    }
    MPI_Finalize();
    return 0;
}
