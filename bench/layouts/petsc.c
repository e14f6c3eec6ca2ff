/* mpiexec -n M+N petsc WORK M PROBLEM WAY [OPTION...]: PETSc doing the work of lists.c ("lists"), of regrid.c
 * ("preallocated" or "coo") or of arrays.c (a name of layouts). The options are PETSc's, and -runs.
 * It is a program apart, which scripts/bench builds, since PETSc may be on another MPI than prmi. */
#include <petscmat.h>
#include <petscsf.h>
#include <string.h>

#include "bench/layouts/apart.h"
#include "bench/layouts/problem.h"
#include "bench/memory.h"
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
    must(PetscSFSetFromOptions(self->forest));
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

/* A matrix as a star forest. Each root and each leaf is `unit` adjacent elements of a column. */
struct star_matrix {
    struct passage passage;
    MPI_Datatype unit;
    PetscSF forest;
};

static int greatest_common_divisor(int a, int b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

static int find_longest_unit(const struct passage *passage)
{
    int unit = greatest_common_divisor(passage->from.rows, layout_block(&passage->from));
    return passage->to.dealing == COLUMN_BLOCKS ? unit
                                                : greatest_common_divisor(unit, layout_block(&passage->to));
}

/* The roots of a callee's leaves, in the order of its elements. Each caller has all columns. */
static PetscSFNode *find_roots(const struct passage *passage, int unit)
{
    const struct share *own = &passage->share;
    int *places = allocate((size_t)passage->from.rows, sizeof(int));
    PetscSFNode *roots;
    must(PetscMalloc1(share_size(own) / (size_t)unit, &roots));
    for (int caller = 0; caller < passage->from.ranks; caller++) {
        struct share theirs = share_of(&passage->from, caller);
        memset(places, 0, (size_t)passage->from.rows * sizeof(int));
        for (int i = 0; i < theirs.row_count; i++)
            places[theirs.rows[i]] = i + 1;
        for (int j = 0; j < own->column_count; j++) {
            for (int i = 0; i < own->row_count; i += unit) {
                const int place = places[own->rows[i]];
                if (place)
                    roots[(j * own->row_count + i) / unit] = (PetscSFNode){
                        caller, ((own->first_column + j) * theirs.row_count + place - 1) / unit};
            }
        }
        share_free(&theirs);
    }
    free(places);
    return roots;
}

static void broadcast_matrix(void *state)
{
    const struct star_matrix *self = state;
    const double *roots = self->passage.is_caller ? self->passage.share.elements : NULL;
    double *leaves = self->passage.is_caller ? NULL : self->passage.share.elements;
    must(PetscSFBcastBegin(self->forest, self->unit, roots, leaves, MPI_REPLACE));
    must(PetscSFBcastEnd(self->forest, self->unit, roots, leaves, MPI_REPLACE));
}

static void bench_matrix(struct passage passage)
{
    PetscBool by_runs;
    must(PetscOptionsHasName(NULL, NULL, "-runs", &by_runs));
    const int unit = by_runs ? find_longest_unit(&passage) : 1;
    struct star_matrix self = {passage, .unit = MPI_DOUBLE};
    if (unit > 1) {
        MPI_Type_contiguous(unit, MPI_DOUBLE, &self.unit);
        MPI_Type_commit(&self.unit);
    }
    const PetscInt units = (PetscInt)share_size(&passage.share) / unit;
    must(PetscSFCreate(PETSC_COMM_WORLD, &self.forest));
    must(PetscSFSetFromOptions(self.forest));
    must(PetscSFSetGraph(self.forest, passage.is_caller ? units : 0, passage.is_caller ? 0 : units, NULL,
                         PETSC_OWN_POINTER, passage.is_caller ? NULL : find_roots(&passage, unit),
                         PETSC_OWN_POINTER));
    must(PetscSFSetUp(self.forest));
    passage_measure(&self.passage, broadcast_matrix, &self);
    must(PetscSFDestroy(&self.forest));
    if (unit > 1)
        MPI_Type_free(&self.unit);
    passage_end(&self.passage);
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
    require(argc >= 5, "usage: petsc WORK CALLERS PROBLEM WAY [OPTION...]");
    pages_choose();
    const int callers = (int)strtol(argv[2], NULL, 10);
    must(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(callers > 0 && callers < size, "each side needs a rank");
    const bool is_coo = strcmp(argv[3], "coo") == 0;
    if (strcmp(argv[3], "lists") == 0) {
        bench_lists(argv[1], argv[4], list_of(rank, callers, size));
    } else if (is_coo || strcmp(argv[3], "preallocated") == 0) {
        bench_regrid(argv[1], argv[4], is_coo ? assemble_coo : assemble_preallocated,
                     range_of(SOURCE_SIDE * SOURCE_SIDE, rank, callers),
                     range_of(TARGET_SIDE * TARGET_SIDE, rank - callers, size - callers));
    } else {
        bench_matrix(passage_start(argv[1], argv[4], argv[3], callers));
    }
    must(PetscFinalize());
    return 0;
}
