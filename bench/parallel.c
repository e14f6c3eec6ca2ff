/* mpiexec -n M+N parallel WORK M BENCHMARK [VARIANT]: runs one benchmark from M callers to N callees. */
#include <string.h>

#include "bench/memory.h"
#include "bench/world.h"

static const struct benchmark {
    const char *name;
    void (*run)(struct world *world, const char *variant);
} BENCHMARKS[] = {
    {"call", bench_call},
    {"double", bench_double},
    {"stream", bench_stream},
    {"matrix", bench_matrix},
    {"transposed", bench_transposed},
    {"fabric", bench_fabric},
    {"vector", bench_vector},
    {"shuffled", bench_shuffled},
    {"socket", bench_socket},
    {"encrypted", bench_encrypted},
#ifdef HAVE_UCX
    {"ucx", bench_ucx},
    {"ucx-call", bench_ucx_call},
#endif
    {"lists", bench_lists},
    {"regrid", bench_regrid},
    {"fields", bench_fields},
    {"boxes", bench_boxes},
    {"ragged", bench_ragged},
    {"like", bench_like},
    {"routed", bench_routed},
    {"overlap", bench_overlap},
    {"memory", bench_memory},
    {"twin", bench_twin},
    {"tangent", bench_tangent},
    {"binding", bench_binding},
    {NULL, NULL},
};

static void disconnect(const struct world *world)
{
    sidl_BaseInterface ex;
    if (!world->is_caller) {
        prmi_serve_clients(1, &ex);
        must(ex);
    }
    bench_Target_deleteRef(world->target, &ex);
    must(ex);
    prmi_finalize(&ex);
    must(ex);
}

int main(int argc, char **argv)
{
    pages_choose();
    MPI_Init(&argc, &argv);
    require(argc == 4 || argc == 5, "usage: parallel WORK CALLERS BENCHMARK [VARIANT]");
    struct world world = {.work = argv[1], .callers = (int)strtol(argv[2], NULL, 10)};
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    require(world.callers > 0 && world.callers < world.size, "each side needs a rank");
    world.is_caller = world.rank < world.callers;

    const struct benchmark *benchmark = BENCHMARKS;
    while (benchmark->name && strcmp(benchmark->name, argv[3]) != 0)
        benchmark++;
    require(benchmark->name, "there is no such benchmark");
    benchmark->run(&world, argc == 5 ? argv[4] : "");
    if (world.target)
        disconnect(&world);
    MPI_Finalize();
    return 0;
}
