/* Chooses a program's launcher, and spells the program's needs in that launcher's options. */
#include "tools/run/launcher.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/run/spawn.h"

/* How long a step waits for CPUs that other steps hold. */
enum { BUSY_SECONDS = 10 };

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static enum launcher_kind kind_of(const char *path)
{
    char real[PATH_MAX];
    const char *file = basename(realpath(path, real) ? real : path);
    if (strcmp(basename(path), "srun") == 0)
        return LAUNCHER_SRUN;
    if (strstr(file, "hydra"))
        return LAUNCHER_HYDRA;
    if (strcmp(file, "orterun") == 0)
        return LAUNCHER_OPEN_MPI;
    struct words command = {0};
    words_add(&command, path);
    words_add(&command, "--version");
    const char *version;
    spawn_ask(command, &version);
    if (strstr(version, "HYDRA") || strstr(version, "Intel(R) MPI"))
        return LAUNCHER_HYDRA;
    if (strstr(version, "Open MPI") || strstr(version, "OpenRTE"))
        return LAUNCHER_OPEN_MPI;
    return run_begins(version, "slurm") ? LAUNCHER_SRUN : LAUNCHER_OTHER;
}

const char *launcher_choose(struct launcher *launcher, const struct program *program)
{
    const char *name = program->launcher ? program->launcher : setting("PRMI_LAUNCHER");
    if (!name)
        name = setting("SLURM_JOB_ID") ? "srun" : TOOL_MPIEXEC;
    launcher->path = spawn_find(name);
    if (!launcher->path)
        return run_text("there is no launcher '%s'; name one in PRMI_LAUNCHER", name);
    launcher->kind = kind_of(launcher->path);
    launcher->options = words_split(setting("PRMI_LAUNCHER_OPTIONS"), " \t\n");
    words_join(&launcher->options, program->launcher_options);
    if (launcher->kind == LAUNCHER_OTHER && program->hosts.count)
        return run_text("prmi does not know how to tell %s of hosts; give it its own option for that", name);
    return NULL;
}

static bool has_option(const struct launcher *launcher, const char *name)
{
    name += strspn(name, "-");
    for (size_t i = 0; i < launcher->options.count; i++) {
        const char *word = launcher->options.at[i], *bare = word + strspn(word, "-");
        if (bare != word && run_begins(bare, name) && strchr("=", bare[strlen(name)]))
            return true;
    }
    return false;
}

/* Each list has blanks between its names. */
static bool is_told(const struct launcher *launcher, const char *variable_names, const char *option_names)
{
    const struct words variables = words_split(variable_names, " "), options = words_split(option_names, " ");
    for (size_t i = 0; i < variables.count; i++)
        if (setting(variables.at[i]))
            return true;
    for (size_t i = 0; i < options.count; i++)
        if (has_option(launcher, options.at[i]))
            return true;
    return false;
}

bool launcher_has_hosts(const struct launcher *launcher)
{
    return launcher->kind == LAUNCHER_OTHER ||
           (launcher->kind == LAUNCHER_SRUN && !setting("SLURM_JOB_ID")) ||
           is_told(launcher,
                   "HYDRA_HOST_FILE I_MPI_HYDRA_HOST_FILE OMPI_MCA_orte_default_hostfile PBS_NODEFILE "
                   "PE_HOSTFILE "
                   "LSB_MCPU_HOSTS LOADL_HOSTFILE COBALT_NODEFILE",
                   "f H host hosts hostlist hostfile machinefile rankfile");
}

bool launcher_has_devices(const struct launcher *launcher)
{
    return is_told(launcher, "SLURM_GRES SLURM_GPUS_PER_TASK",
                   "G gres gpus gpus-per-node gpus-per-socket gpus-per-task ntasks-per-gpu tres-per-task");
}

/* A command that is being written. */
struct draft {
    struct words words;
    const struct launcher *launcher;
    const struct program *program;
    bool is_dry;
};

/* Adds an option unless the user has given it. `value` may be NULL. */
static void offer(struct draft *draft, const char *option, const char *value)
{
    if (has_option(draft->launcher, option))
        return;
    const bool is_joined = value && draft->launcher->kind == LAUNCHER_SRUN;
    words_add(&draft->words, is_joined ? run_text("%s=%s", option, value) : option);
    if (value && !is_joined)
        words_add(&draft->words, value);
}

static const char *number(int64_t value)
{
    return run_text("%ld", value);
}

/* "a:2,b:1" */
static const char *hosts_with_ranks(const struct program *program)
{
    struct words hosts = {0};
    for (size_t i = 0; i < program->hosts.count; i++)
        words_add(&hosts, run_text("%s:%ld", program->hosts.at[i], program_ranks_on(program, i)));
    return words_with_commas(hosts);
}

/* An MPI's launcher knows nothing of other jobs, and would bind the ranks of each to the same first cores. */
static void spell_for_hydra(struct draft *draft)
{
    if (!has_option(draft->launcher, "binding"))
        offer(draft, "-bind-to", "none");
    if (!draft->is_dry && !has_option(draft->launcher, "l") && !has_option(draft->launcher, "prepend-rank"))
        offer(draft, "-prepend-pattern", LAUNCHER_TAG "%r>");
    if (draft->program->hosts.count)
        offer(draft, "-hosts", hosts_with_ranks(draft->program));
}

static void spell_for_open_mpi(struct draft *draft)
{
    static int count;
    offer(draft, "--bind-to", "none");
    offer(draft, "--oversubscribe", NULL);
    /* Launchers that start together race to make and remove the session folder that they would share. */
    const char *temporary = setting("OMPI_MCA_orte_tmpdir_base");
    temporary = temporary ? temporary : setting("TMPDIR");
    words_join(&draft->words, words_split("--mca orte_top_session_dir", " "));
    words_add(&draft->words,
              run_text("%s/ompi.prmi.%d.%d.%d", temporary ? temporary : "/tmp", getuid(), getpid(), count++));
    if (draft->program->hosts.count)
        offer(draft, "--host", hosts_with_ranks(draft->program));
}

static void spell_nodes(struct draft *draft, const struct allocation *allocation)
{
    const struct program *program = draft->program;
    const int64_t nodes = (int64_t)allocation->nodes.count;
    if (program->hosts.count) {
        offer(draft, "--nodelist", words_with_commas(program->hosts));
        offer(draft, "--nodes", number((int64_t)program->hosts.count));
    } else if (allocation->overlaps) {
        /* Slurm does not count such steps, and would put all small ones on the first node. */
        const int64_t used = MIN(nodes, program->ranks);
        offer(draft, "--nodes", number(used));
        offer(draft, "--relative", number(getpid() % (nodes - used + 1)));
    } else if (nodes > 1) {
        /* Slurm would put a rank even on a node of which the job has too few CPUs for it. */
        struct words small = {0};
        for (size_t i = 0; i < allocation->nodes.count; i++)
            if (allocation->of_node[i].cpus < program_cores(program))
                words_add(&small, allocation->nodes.at[i]);
        if (small.count)
            offer(draft, "--exclude", words_with_commas(small));
        /* Without a range a step wants a part of every node, and waits if one is full. */
        offer(draft, "--nodes", run_text("1-%ld", MIN(nodes - (int64_t)small.count, program->ranks)));
    }
}

static void spell_for_srun(struct draft *draft, const struct allocation *allocation)
{
    const struct program *program = draft->program;
    offer(draft, "--job-name", program->name);
    offer(draft, "--quiet", NULL);
    offer(draft, "--export", "ALL");
    offer(draft, "--input", "0");
    if (!setting("SLURM_MPI_TYPE") && strcmp(MPI_NAME, "other") != 0)
        offer(draft, "--mpi", strcmp(MPI_NAME, "openmpi") == 0 ? "pmix" : "pmi2");
    spell_nodes(draft, allocation);
    if (allocation->overlaps) {
        /* Any count of CPUs would mean --exact, and all such steps would get the same ones. */
        offer(draft, "--overlap", NULL);
        offer(draft, "--cpu-bind", "none");
        return;
    }
    offer(draft, "--cpus-per-task", number(program_cores(program)));
    int64_t memory = howmany(program->memory, program_cores(program));
    if (allocation->job) {
        offer(draft, "--exact", NULL);
        offer(draft, "--immediate", number(BUSY_SECONDS));
        memory = allocation_memory_per_cpu(allocation, program);
    }
    if (memory && !has_option(draft->launcher, "mem") && !has_option(draft->launcher, "mem-per-gpu"))
        offer(draft, "--mem-per-cpu", run_text("%ldM", memory));
}

struct words launcher_command(const struct launcher *launcher, const struct program *program,
                              const struct allocation *allocation, bool is_dry)
{
    struct draft draft = {.launcher = launcher, .program = program, .is_dry = is_dry};
    words_add(&draft.words, launcher->path);
    if (launcher->kind == LAUNCHER_HYDRA)
        spell_for_hydra(&draft);
    else if (launcher->kind == LAUNCHER_OPEN_MPI)
        spell_for_open_mpi(&draft);
    else if (launcher->kind == LAUNCHER_SRUN)
        spell_for_srun(&draft, allocation);
    words_join(&draft.words, launcher->options);
    words_add(&draft.words, "-n");
    words_add(&draft.words, number(program->ranks));
    return draft.words;
}
