/* Finds out where the programs will run, checks that they can, and puts their commands together. */
#include "tools/run/launch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "tools/run/inherited.h"
#include "tools/run/rank/rank.h"
#include "tools/run/spawn.h"

static bool is_this_host(const char *name)
{
    char own[HOST_NAME_MAX + 1] = "";
    gethostname(own, sizeof own - 1);
    return strcmp(name, "localhost") == 0 || strcmp(name, "127.0.0.1") == 0 || strcmp(name, own) == 0 ||
           run_begins(own, run_text("%s.", name));
}

static size_t count_other_hosts(struct words hosts)
{
    size_t count = 0;
    for (size_t i = 0; i < hosts.count; i++)
        count += !is_this_host(hosts.at[i]);
    return count;
}

static bool stays_here(const struct launch *launch, size_t index)
{
    const struct words hosts = launch->request->programs[index].hosts;
    if (hosts.count)
        return count_other_hosts(hosts) == 0;
    return count_other_hosts(launch->allocation.nodes) == 0 && !launcher_has_hosts(&launch->launchers[index]);
}

static const char *find_keeper(struct launch *launch)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return run_text("cannot find this program's own file: %m");
    launch->keeper = run_text("%.*sprmi-rank", (int)(basename(self) - self), self);
    return spawn_find(launch->keeper) ? NULL : run_text("%s is missing; install prmi again", launch->keeper);
}

/* A step that says nothing of devices takes all that its nodes have, and the next one waits for them. */
static void deal_devices(struct launch *launch)
{
    const struct request *request = launch->request;
    bool are_asked_for = false;
    for (size_t i = 0; i < request->count; i++)
        are_asked_for |= launcher_has_devices(&launch->launchers[i]);
    const bool is_alone = request->count == 1 && request->control < 0 && launch->allocation.held.cpus == 0;
    launch->allocation.overlaps |= !are_asked_for && !is_alone;
    for (size_t i = 0; are_asked_for && i < request->count; i++)
        if (launch->launchers[i].kind == LAUNCHER_SRUN && !launcher_has_devices(&launch->launchers[i]))
            words_add(&launch->launchers[i].options, "--gres=none");
}

static const char *enter_allocation(struct launch *launch, const char *step)
{
    const char *job = getenv("SLURM_JOB_ID");
    if (!job || !*job)
        return NULL;
    bool has_steps = false;
    for (size_t i = 0; i < launch->request->count; i++)
        has_steps |= launch->launchers[i].kind == LAUNCHER_SRUN;
    if (!has_steps) {
        /* A list of several nodes counts as one other host. */
        launch->allocation.nodes = words_split(getenv("SLURM_JOB_NODELIST"), " ");
        /* An MPI's launcher starts its daemons as a step, which would wait for those of the other programs.
         */
        setenv("SLURM_OVERLAP", "1", true);
        words_add(&launch->changes, "SLURM_OVERLAP=1");
        return NULL;
    }
    inherited_drop_shape(&launch->changes);
    const char *refusal = allocation_read(&launch->allocation, job, step);
    if (!refusal)
        refusal = allocation_fit(&launch->allocation, launch->request);
    if (!refusal && launch->allocation.has_devices)
        deal_devices(launch);
    return refusal;
}

const char *launch_prepare(struct launch *launch, const struct request *request)
{
    const char *step = getenv("SLURM_STEP_ID") ? run_text("%s", getenv("SLURM_STEP_ID")) : NULL;
    *launch = (struct launch){.request = request};
    inherited_drop_rank(&launch->changes);
    launch->launchers = run_allocate(request->count * sizeof *launch->launchers);
    const char *refusal = find_keeper(launch);
    for (size_t i = 0; !refusal && i < request->count; i++)
        refusal = launcher_choose(&launch->launchers[i], &request->programs[i]);
    if (!refusal)
        refusal = enter_allocation(launch, step);
    for (size_t i = 0; !refusal && i < request->count; i++)
        launch->spans_hosts |= !stays_here(launch, i);
    return refusal;
}

const char *launch_check(const struct launch *launch)
{
    const int64_t cores = get_nprocs(), memory = get_phys_pages() * getpagesize() >> 20;
    int64_t wanted = 0;
    for (size_t i = 0; i < launch->request->count; i++) {
        const struct program *program = &launch->request->programs[i];
        const char *file = program->command.at[0];
        const bool is_elsewhere =
            program->hosts.count && count_other_hosts(program->hosts) == program->hosts.count;
        if (!is_elsewhere && !spawn_find(file))
            return run_text(spawn_find(run_text("./%s", file))
                                ? "there is no program '%1$s' on the PATH; try ./%1$s"
                            : access(file, F_OK) == 0 ? "'%s' is not an executable file"
                                                      : "there is no program '%s'",
                            file);
        if (launch->launchers[i].kind == LAUNCHER_SRUN || !stays_here(launch, i))
            continue;
        if (program->cores > cores)
            return run_text("%s needs %ld cores for each rank, and this host has %ld", program->name,
                            program->cores, cores);
        wanted += program->ranks * program->memory;
    }
    if (wanted > memory)
        return run_text("the ranks need %ld MiB of memory, and this host has %ld", wanted, memory);
    return NULL;
}

/* Hydra aborts once a rank is 64 KiB behind in reading, which it does not get from a terminal or /dev/null.
 */
bool launch_takes_input_aside(const struct launch *launch)
{
    struct stat input;
    return launch->launchers[0].kind == LAUNCHER_HYDRA && stays_here(launch, 0) &&
           fstat(STDIN_FILENO, &input) == 0 && !S_ISCHR(input.st_mode);
}

/* Launchers drop an empty word, end a command at ':', strip quotes, and take their --mca from anywhere. */
static const char *hide_from_launcher(const char *word)
{
    const bool is_at_risk =
        !*word || strchr((char[]){RANK_ESCAPE, RANK_BUNDLE, ':', '"', '\0'}, *word) ||
        (*word == '-' && (strstr(word, "mca") || strstr(word, "-am") || strstr(word, "-tune")));
    return is_at_risk ? run_text("%c%s", RANK_ESCAPE, word) : word;
}

/* Hydra crashes on a command of a thousand words, so those after the first hundred go in bundles. */
static void add_program(struct words *command, struct words program)
{
    enum { PLAIN_WORDS = 100, BUNDLE_BYTES = 32 << 10 };
    for (size_t i = 0; i < program.count;) {
        if (i < PLAIN_WORDS || strlen(program.at[i]) > BUNDLE_BYTES) {
            words_add(command, hide_from_launcher(program.at[i++]));
            continue;
        }
        char *bundle = run_allocate(BUNDLE_BYTES + 16), *end = bundle;
        for (; i < program.count && (size_t)(end - bundle) + strlen(program.at[i]) <= BUNDLE_BYTES; i++)
            end += snprintf(end, (size_t)(bundle + BUNDLE_BYTES + 16 - end), "%c%zu:%s", RANK_BUNDLE,
                            strlen(program.at[i]), program.at[i]);
        words_add(command, bundle);
    }
}

/* XDG_CONFIG_HOME says where the key is. */
static bool is_setting(const char *entry)
{
    return (run_begins(entry, "PRMI_") || run_begins(entry, "SIDL_") ||
            run_begins(entry, "XDG_CONFIG_HOME=")) &&
           strchr(entry, '=');
}

struct words launch_command(const struct launch *launch, size_t index, const char *names)
{
    const struct program *program = &launch->request->programs[index];
    struct words command =
        launcher_command(&launch->launchers[index], program, &launch->allocation, launch->request->is_dry);
    words_add(&command, launch->keeper);
    if (!launch->request->is_dry)
        words_add(&command, RANK_REPORTS "=1");
    if (index == 0 && launch->input)
        words_add(&command, run_text(RANK_INPUT "=%s", launch->input));
    for (char **entry = environ; *entry; entry++)
        if (is_setting(*entry) && !(names && run_begins(*entry, "PRMI_NAMES=")))
            words_add(&command, *entry);
    if (names)
        words_add(&command, run_text("PRMI_NAMES=%s", names));
    if (launch->spans_hosts && !(getenv("PRMI_LISTEN") && *getenv("PRMI_LISTEN")))
        words_add(&command, "PRMI_LISTEN=all");
    if (program->cores)
        words_add(&command, run_text("OMP_NUM_THREADS=%ld", program->cores));
    if (launch->lifeline)
        words_add(&command, run_text(RANK_LIFELINE "=%d", launch->lifeline));
    words_add(&command, "--");
    add_program(&command, program->command);
    return command;
}

bool launch_precedes(const struct launch *launch, size_t first, size_t second)
{
    const struct program *one = &launch->request->programs[first],
                         *other = &launch->request->programs[second];
    if (!launch->allocation.job || launch->allocation.nodes.count == 1 || other->hosts.count)
        return false;
    if (one->hosts.count)
        return true;
    if (program_cores(one) != program_cores(other))
        return program_cores(one) > program_cores(other);
    return allocation_memory_per_cpu(&launch->allocation, one) >
           allocation_memory_per_cpu(&launch->allocation, other);
}
