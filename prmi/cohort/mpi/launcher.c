/* Notices a launcher that does not fit this program's MPI. Launchers nest, and each passes on the variables
 * of those around it, so only the innermost one counts. */
#include "prmi/cohort/mpi/launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "prmi/cohort/fault.h"
#include "sidl/runtime/object/raise.h"

struct launcher {
    const char *variable; /* with its number of ranks */
    const char *name, *cure;
};

static const char OWN_MPIEXEC[] = "Start it with that MPI's own mpiexec; `prmi doctor` names it";
static const struct launcher HYDRA = {"PMI_SIZE", "a PMI launcher, such as MPICH's mpiexec,", OWN_MPIEXEC};
static const struct launcher OPEN_MPIS = {"OMPI_COMM_WORLD_SIZE", "Open MPI's mpiexec", OWN_MPIEXEC};
static const struct launcher SRUN = {"SLURM_STEP_NUM_TASKS", "Slurm's srun",
                                     "Give srun the --mpi that this MPI was built for, usually --mpi=pmi2 "
                                     "for MPICH and --mpi=pmix for Open MPI, "
                                     "or use `prmi run`"};

int prmi_launcher_number(const char *variable)
{
    const char *value = getenv(variable);
    const long number = value && *value ? strtol(value, NULL, 10) : -1;
    return number >= 0 && number <= INT_MAX ? (int)number : -1;
}

static bool has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* Whether this runs in the shell of `srun --pty`, whose tasks are only a share of the machine. The steps that
 * the shell starts inherit its variables, but their tasks have no terminal. */
static bool is_interactive(void)
{
    const int task = prmi_launcher_number("SLURM_TASK_PID");
    const bool is_task = task > 0 && (task == getpid() || !has_terminal());
    return getenv("SLURM_PTY_PORT") && prmi_launcher_number("SLURM_PROCID") <= 0 && !is_task;
}

/* `srun --mpi=pmi2` sets PMI_SIZE too, and beside it a variable that Hydra does not. */
static bool is_under_hydra(void)
{
    return prmi_launcher_number(HYDRA.variable) > 0 &&
           (getenv("MPI_LOCALNRANKS") || !(getenv("PMI_JOBID") && getenv(SRUN.variable)));
}

/* An mpiexec runs inside a step, and never the other way round. Of two, one that agrees with MPI counts. */
static const struct launcher *innermost(void)
{
    const int open_mpis_ranks = prmi_launcher_number(OPEN_MPIS.variable);
    if (is_under_hydra() && open_mpis_ranks != 1)
        return &HYDRA;
    if (open_mpis_ranks > 0)
        return &OPEN_MPIS;
    return is_interactive() ? NULL : &SRUN;
}

bool prmi_launcher_check(sidl_BaseInterface *ex)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const struct launcher *launcher = size == 1 ? innermost() : NULL;
    const int ranks = launcher ? prmi_launcher_number(launcher->variable) : 1;
    if (ranks <= 1)
        return true;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(library, &size);
    sidl_raise(
        ex, PRMI_RANK_EXCEPTION,
        "%s started %d ranks (%s), but each of them is alone in its MPI_COMM_WORLD: the launcher does not "
        "belong to this program's MPI (%.*s). %s. If each rank is meant to work alone, give "
        "MPI_COMM_SELF to prmi_init.",
        launcher->name, ranks, launcher->variable, (int)strcspn(library, ",\n"), library, launcher->cure);
    return false;
}
