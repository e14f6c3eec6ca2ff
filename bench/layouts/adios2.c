/* mpiexec -n M+N adios2 WORK M ENGINE WAY PARAMETERS: ADIOS2 streaming a matrix from rows to columns.
 * It is a program apart, which scripts/bench builds, since ADIOS2 may be on another MPI than prmi. */
#include "bench/layouts/apart.h"
#include "bench/memory.h"
#include "bench/timing.h"

/* Without the header the file can still be linted. */
#if __has_include(<adios2_c.h>)
#include <adios2_c.h>

struct stream {
    struct passage passage;
    adios2_io *io;
    adios2_engine *engine;
    adios2_variable *matrix;
    size_t start[2], count[2]; /* this rank's block, with the column first as in C */
};

static void must(adios2_error code)
{
    require(code == adios2_error_none, "a call of ADIOS2 failed");
}

static void begin_step(const struct stream *self)
{
    adios2_step_status status;
    must(adios2_begin_step(self->engine,
                           self->passage.is_caller ? adios2_step_mode_append : adios2_step_mode_read, -1,
                           &status));
    require(status == adios2_step_status_ok, "a step did not come");
}

/* Locked definitions and selections let an engine keep the plan of its first step. */
static void write_step(void *state)
{
    struct stream *self = state;
    begin_step(self);
    if (!self->matrix) {
        self->matrix =
            adios2_define_variable(self->io, "a", adios2_type_double, 2, (size_t[]){MATRIX_SIDE, MATRIX_SIDE},
                                   self->start, self->count, adios2_constant_dims_true);
        require(self->matrix, "the matrix cannot be defined");
        must(adios2_lock_writer_definitions(self->engine));
    }
    must(adios2_put(self->engine, self->matrix, self->passage.share.elements, adios2_mode_deferred));
    must(adios2_end_step(self->engine));
}

static void read_step(void *state)
{
    struct stream *self = state;
    const bool is_first = !self->matrix;
    begin_step(self);
    self->matrix = adios2_inquire_variable(self->io, "a");
    require(self->matrix, "a step lacks the matrix");
    must(adios2_set_selection(self->matrix, 2, self->start, self->count));
    must(adios2_get(self->engine, self->matrix, self->passage.share.elements, adios2_mode_deferred));
    if (is_first)
        must(adios2_lock_reader_selections(self->engine));
    must(adios2_end_step(self->engine));
}

int main(int argc, char **argv)
{
    int threads;
    pages_choose();
    require(argc == 6, "usage: adios2 WORK CALLERS ENGINE WAY PARAMETERS");
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threads);
    struct stream self = {.passage =
                              passage_start(argv[1], argv[4], "columns", (int)strtol(argv[2], NULL, 10))};
    const bool is_caller = self.passage.is_caller;
    self.start[0] = (size_t)self.passage.share.first_column;
    self.start[1] = (size_t)self.passage.share.rows[0];
    self.count[0] = (size_t)self.passage.share.column_count;
    self.count[1] = (size_t)self.passage.share.row_count;

    MPI_Comm side;
    MPI_Comm_split(MPI_COMM_WORLD, is_caller, 0, &side);
    adios2_adios *adios = adios2_init_mpi(side);
    require(adios, "ADIOS2 does not start");
    self.io = adios2_declare_io(adios, "bench");
    must(adios2_set_engine(self.io, argv[3]));
    must(adios2_set_parameters(self.io, argv[5]));
    self.engine = adios2_open(self.io, argv[4], is_caller ? adios2_mode_write : adios2_mode_read);
    require(self.engine, "the stream cannot be opened");
    passage_measure(&self.passage, is_caller ? write_step : read_step, &self);
    must(adios2_close(self.engine));
    must(adios2_finalize(adios));
    MPI_Comm_free(&side);
    passage_end(&self.passage);
    MPI_Finalize();
    return 0;
}
#endif
