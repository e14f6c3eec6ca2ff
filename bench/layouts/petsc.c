/* mpiexec -n M+N petsc WORK M sf|preallocated|coo WAY: PETSc doing the work of lists.c or regrid.c.
 * It is a program apart, which scripts/bench builds, since PETSc may be on another MPI than prmi. */
#include <petscmat.h>
#include <petscsf.h>
#include <string.h>

#include "bench/layouts/problem.h"
#include "bench/timing.h"

#if defined(PETSC_USE_DEBUG) || defined(PETSC_USE_COMPLEX) || !defined(PETSC_USE_REAL_DOUBLE)
#error "The peer must be a PETSc without debugging, for real doubles."
#endif

static void must(PetscErrorCode code)
{
    require(code == 0, "a call of PETSc failed");
}

struct lists {
    struct list list;
    PetscInt *indices;
    double *elements;
    PetscSF forest;
};

static void match_lists(void *state)
{
    struct lists *self = state;
    const PetscInt roots = self->list.is_caller ? (PetscInt)self->list.range.count : 0;
    const PetscInt leaves = (PetscInt)self->list.range.count - roots;
    PetscLayout layout;
    must(PetscLayoutCreateFromSizes(PETSC_COMM_WORLD, PETSC_DECIDE, (PetscInt)self->list.total, 1, &layout));
    must(PetscSFCreateByMatchingIndices(layout, roots, roots ? self->indices : NULL, NULL, 0, leaves,
                                        leaves ? self->indices : NULL, NULL, 0, NULL, &self->forest));
    must(PetscLayoutDestroy(&layout));
}

static void broadcast(void *state)
{
    const struct lists *self = state;
    const double *roots = self->list.is_caller ? self->elements : NULL;
    double *leaves = self->list.is_caller ? NULL : self->elements;
    must(PetscSFBcastBegin(self->forest, MPI_DOUBLE, roots, leaves, MPI_REPLACE));
    must(PetscSFBcastEnd(self->forest, MPI_DOUBLE, roots, leaves, MPI_REPLACE));
}

static void refill_list(void *state, int stamp)
{
    const struct lists *self = state;
    if (self->list.is_caller)
        list_fill(&self->list, self->elements, stamp);
}

static void check_list(void *state, int stamp)
{
    const struct lists *self = state;
    if (!self->list.is_caller)
        list_check(&self->list, self->elements, stamp);
}

static void bench_lists(const char *work, const char *way, struct list list)
{
    const size_t count = (size_t)list.range.count;
    struct lists self = {list, allocate(count, sizeof(PetscInt)),
                         .elements = allocate(count, sizeof(double))};
    for (int64_t i = 0; i < list.range.count; i++) {
        self.indices[i] = (PetscInt)list_index(&list, i);
        self.elements[i] = -1;
    }
    trial_run(&(struct trial){work, way, match_lists, broadcast, refill_list, check_list, &self,
                              .is_caller = list.is_caller});
    must(PetscSFDestroy(&self.forest));
    free(self.indices);
    free(self.elements);
}

/* A giver has columns of the matrix and no rows; a receiver has rows, their links, and no columns. */
struct regrid {
    struct range sources, targets;
    PetscInt links;
    PetscInt *rows, *columns;
    double *weights;
    Mat matrix;
    Vec from, to;
};

static void create_matrix(struct regrid *self)
{
    must(MatCreate(PETSC_COMM_WORLD, &self->matrix));
    must(MatSetSizes(self->matrix, (PetscInt)self->targets.count, (PetscInt)self->sources.count,
                     TARGET_SIDE * TARGET_SIDE, SOURCE_SIDE * SOURCE_SIDE));
    must(MatSetType(self->matrix, MATAIJ));
}

static void assemble_preallocated(void *state)
{
    struct regrid *self = state;
    create_matrix(self);
    must(MatSeqAIJSetPreallocation(self->matrix, LINKS_OF_A_TARGET, NULL));
    must(MatMPIAIJSetPreallocation(self->matrix, 0, NULL, LINKS_OF_A_TARGET, NULL));
    must(MatSetOption(self->matrix, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
    for (PetscInt i = 0; i < self->links; i += LINKS_OF_A_TARGET)
        must(MatSetValues(self->matrix, 1, self->rows + i, LINKS_OF_A_TARGET, self->columns + i,
                          self->weights + i, INSERT_VALUES));
    must(MatAssemblyBegin(self->matrix, MAT_FINAL_ASSEMBLY));
    must(MatAssemblyEnd(self->matrix, MAT_FINAL_ASSEMBLY));
}

static void assemble_coo(void *state)
{
    struct regrid *self = state;
    create_matrix(self);
    must(MatSetPreallocationCOO(self->matrix, self->links, self->rows, self->columns));
    must(MatSetValuesCOO(self->matrix, self->weights, INSERT_VALUES));
}

static void multiply(void *state)
{
    const struct regrid *self = state;
    must(MatMult(self->matrix, self->from, self->to));
}

static void refill_grid(void *state, int stamp)
{
    const struct regrid *self = state;
    double *elements;
    must(VecGetArray(self->from, &elements));
    grid_fill(self->sources, 1, elements, stamp);
    must(VecRestoreArray(self->from, &elements));
}

static void check_grid(void *state, int stamp)
{
    const struct regrid *self = state;
    const double *elements;
    must(VecGetArrayRead(self->to, &elements));
    grid_check(self->targets, 1, elements, stamp);
    must(VecRestoreArrayRead(self->to, &elements));
}

static void bench_regrid(const char *work, const char *way, void (*assemble)(void *), struct range sources,
                         struct range targets)
{
    struct regrid self = {sources, targets, .links = (PetscInt)targets.count * LINKS_OF_A_TARGET};
    self.rows = allocate((size_t)self.links, sizeof(PetscInt));
    self.columns = allocate((size_t)self.links, sizeof(PetscInt));
    self.weights = allocate((size_t)self.links, sizeof(double));
    for (PetscInt i = 0; i < self.links; i++) {
        const struct link link = link_of(targets, i);
        self.rows[i] = (PetscInt)link.target;
        self.columns[i] = (PetscInt)link.source;
        self.weights[i] = link.weight;
    }
    must(VecCreateMPI(PETSC_COMM_WORLD, (PetscInt)sources.count, PETSC_DETERMINE, &self.from));
    must(VecCreateMPI(PETSC_COMM_WORLD, (PetscInt)targets.count, PETSC_DETERMINE, &self.to));
    must(VecSet(self.to, -1));
    trial_run(&(struct trial){work, way, assemble, multiply, refill_grid, check_grid, &self,
                              .is_caller = sources.count > 0});
    must(MatDestroy(&self.matrix));
    must(VecDestroy(&self.from));
    must(VecDestroy(&self.to));
    free(self.rows);
    free(self.columns);
    free(self.weights);
}

int main(int argc, char **argv)
{
    int rank, size;
    require(argc == 5, "usage: petsc WORK CALLERS sf|preallocated|coo WAY");
    const int callers = (int)strtol(argv[2], NULL, 10);
    must(PetscInitializeNoArguments());
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(callers > 0 && callers < size, "each side needs a rank");
    if (strcmp(argv[3], "sf") == 0) {
        bench_lists(argv[1], argv[4], list_of(rank, callers, size));
    } else {
        const bool is_coo = strcmp(argv[3], "coo") == 0;
        require(is_coo || strcmp(argv[3], "preallocated") == 0, "there is no such benchmark");
        bench_regrid(argv[1], argv[4], is_coo ? assemble_coo : assemble_preallocated,
                     range_of(SOURCE_SIDE * SOURCE_SIDE, rank, callers),
                     range_of(TARGET_SIDE * TARGET_SIDE, rank - callers, size - callers));
    }
    must(PetscFinalize());
    return 0;
}
