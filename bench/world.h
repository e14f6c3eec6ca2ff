/* What the parallel benchmarks share. Callers and callees are ranks of one MPI world, so that prmi and plain
 * MPI can take turns between the same processes. */
#ifndef BENCH_WORLD_H
#define BENCH_WORLD_H

#include <prmi.h>
#include <stdbool.h>

#include "bench/timing.h"
#include "bench_Target.h"

struct world {
    const char *work; /* the name that samples are printed under */
    int rank, size;   /* in MPI_COMM_WORLD, where the callers come first */
    int callers;
    bool is_caller;
    bench_Target target; /* a caller's proxy, or a callee's object */
};

/* What the methods of this process have been given. They hold a reference to each array. */
extern struct seen {
    int64_t calls, sum;
    struct sidl_double__array *array, *array_tl;
    struct sidl_int__array *owners;
} seen;

/* The elements of seen.array, which must have that many, in column order. */
double *seen_elements(int64_t count);
/* Releases seen.array and seen.owners. */
void seen_release(void);

void world_connect(struct world *world);
/* Ends the program if there is an exception. */
void must(sidl_BaseInterface ex);
/* On the callees, runs that many collective calls. */
void world_serve(const struct world *world, int calls);

sidl_prmi_ParallelArrayPart part_create(void);
/* Sets the part on this rank's proxy or object, and releases it. */
void world_set_part(const struct world *world, const char *argument, sidl_prmi_ParallelArrayPart part);
struct sidl_long__array *pair_create(int64_t first, int64_t second);

/* One way to do a work. All ranks call its functions; only `run` is timed, and the others may be NULL. */
struct way {
    const char *name;
    void (*run)(const struct world *world, void *state);
    void (*prepare)(const struct world *world, void *state);
    void (*check)(const struct world *world, void *state);
    void *state;
};

enum { MOST_WAYS = 8 };

/* Runs the ways in turn, to warm up and then `rounds` times. Prints the clocks of each time, divided by
 * `repeats`, and as WAY-warming those of all the warming up. The list ends at a way without a name. */
void world_compare(const struct world *world, const struct way *ways, int rounds, int repeats);

/* The benchmarks. `variant` is the rest of the command line, or "". */
void bench_call(struct world *world, const char *variant);
void bench_double(struct world *world, const char *variant);
void bench_stream(struct world *world, const char *variant);
void bench_matrix(struct world *world, const char *variant);
void bench_transposed(struct world *world, const char *variant);
void bench_fabric(struct world *world, const char *variant);
void bench_vector(struct world *world, const char *variant);
void bench_shuffled(struct world *world, const char *variant);
void bench_socket(struct world *world, const char *variant);
void bench_encrypted(struct world *world, const char *variant);
void bench_ucx(struct world *world, const char *variant);
void bench_ucx_call(struct world *world, const char *variant);
void bench_lists(struct world *world, const char *variant);
void bench_regrid(struct world *world, const char *variant);
void bench_fields(struct world *world, const char *variant);
void bench_boxes(struct world *world, const char *variant);
void bench_ragged(struct world *world, const char *variant);
void bench_like(struct world *world, const char *variant);
void bench_routed(struct world *world, const char *variant);
void bench_overlap(struct world *world, const char *variant);
void bench_memory(struct world *world, const char *variant);
void bench_twin(struct world *world, const char *variant);
void bench_tangent(struct world *world, const char *variant);
void bench_binding(struct world *world, const char *variant);

#endif
