/* Frees this process from the launcher that started it, or its starter. */
#include "tools/run/inherited.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/run/rank/descendants.h"

/* What a launcher tells a rank. Users' own settings of MPI and of launchers are not among them. */
static const char OF_A_RANK[] =
    "PMI_@(FD|PORT|ID|RANK|SIZE|JOBID|SPAWNED|KVSNAME|TOTALVIEW) PMIX_!(MCA_*) HYDI_* MPI_LOCAL* "
    "MPIR_CVAR_CH3_INTERFACE_HOSTNAME OMPI_@(APP_CTX_*|ARGV|COMMAND|COMM_WORLD_*|FILE_LOCATION|FIRST_RANKS) "
    "OMPI_@(NUM_APP_CTX|UNIVERSE_SIZE|WORLD_*) PRTE_LAUNCHED "
    "OMPI_MCA_@(ess|ess_base_*|initial_wdir|mpi_oversubscribe|num_procs|pmix|shmem_RUNTIME_QUERY_hint) "
    "OMPI_MCA_orte_@(app_num|bound_at_launch|ess_*|*_uri|*_session_dir|launch|num_*|precondition_transports) "
    "SLURM_@(STEP*|PROCID|LOCALID|NODEID|GTIDS|TASK_PID|SRUN_COMM_*|LAUNCH_NODE_IPADDR|PTY_*|PMI*_MAPPING*) "
    "SLURM_@(CPU_BIND*|MEM_BIND*)";

static const char OF_A_SHAPE[] =
    "SLURM_@(NTASKS|NPROCS|NNODES|NTASKS_PER_*|CPUS_PER_*|TRES_PER_TASK|MEM_PER_*|DISTRIBUTION|DIST_*) "
    "SLURM_@(EXACT|EXCLUSIVE|OVERLAP|OVERCOMMIT|LABELIO|STD*MODE|UNBUFFEREDIO) SRUN_CPUS_PER_TASK";

static void drop_variables(const char *patterns, struct words *changes)
{
    const struct words list = words_split(patterns, " ");
    struct words names = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *name = run_text("%.*s", (int)strcspn(*entry, "="), *entry);
        for (size_t i = 0; i < list.count; i++)
            if (fnmatch(list.at[i], name, FNM_EXTMATCH) == 0)
                words_add(&names, name);
    }
    for (size_t i = 0; i < names.count; i++) {
        unsetenv(names.at[i]);
        words_add(changes, "-u");
        words_add(changes, names.at[i]);
    }
}

static bool began_as_rank(pid_t process)
{
    FILE *file = fopen(run_text("/proc/%d/environ", process), "re");
    if (!file)
        return false;
    char *entry = NULL;
    size_t room = 0;
    bool is_rank = false;
    while (!is_rank && getdelim(&entry, &room, '\0', file) > 0)
        is_rank = run_begins(entry, "PMI_RANK=") || run_begins(entry, "PMIX_RANK=");
    free(entry);
    fclose(file);
    return is_rank;
}

/* The launcher has the cores that the user allows, of which it gave the rank a few. */
static void take_launchers_cores(void)
{
    pid_t launcher = getppid();
    while (began_as_rank(launcher))
        launcher = process_parent(launcher);
    cpu_set_t cores[8];
    if (sched_getaffinity(launcher, sizeof cores, cores) == 0)
        sched_setaffinity(0, sizeof cores, cores);
}

static void close_launchers_socket(void)
{
    const long socket = getenv("PMI_FD") ? strtol(getenv("PMI_FD"), NULL, 10) : 0;
    if (socket > STDERR_FILENO)
        fcntl((int)socket, F_SETFD, FD_CLOEXEC);
}

void inherited_drop_rank(struct words *changes)
{
    if (getenv("PMI_RANK") || getenv("PMIX_RANK"))
        take_launchers_cores();
    close_launchers_socket();
    /* Within a step this tells how that was started, which may have been without MPI. */
    if (getenv("SLURM_STEP_ID") && getenv("SLURM_MPI_TYPE") && strcmp(getenv("SLURM_MPI_TYPE"), "none") == 0)
        drop_variables("SLURM_MPI_TYPE", changes);
    drop_variables(OF_A_RANK, changes);
}

void inherited_drop_shape(struct words *changes)
{
    drop_variables(OF_A_SHAPE, changes);
}
