/* Asks scontrol what an allocation has, and compares that with what the programs need. */
#include "tools/run/allocation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/run/spawn.h"

static const char *show(const char *what, const char *which, const char **output)
{
    struct words command = words_split("scontrol --details show", " ");
    words_add(&command, what);
    words_add(&command, which);
    if (spawn_ask(command, output))
        return NULL;
    return run_text("SLURM_JOB_ID is set, but `%s` fails: %.*s", words_quoted(command),
                    (int)strcspn(*output, "\n"), *output);
}

/* What follows the key, up to a blank. */
static char *field(const char *text, const char *key)
{
    const char *value = strstr(text, key);
    value = value ? value + strlen(key) : "";
    return run_text("%.*s", (int)strcspn(value, " \n"), value);
}

/* Counts a list such as 0-3,8. */
static int64_t count_cpus(const char *list)
{
    const struct words ranges = words_split(list, ",");
    int64_t count = 0;
    for (size_t i = 0; i < ranges.count; i++) {
        char *end;
        const int64_t first = strtoll(ranges.at[i], &end, 10);
        count += *end == '-' ? strtoll(end + 1, NULL, 10) - first + 1 : 1;
    }
    return count;
}

/* The last task of an array has the array's number, for which scontrol shows all tasks. */
static const char *record_of(const char *job, const char *records)
{
    const char *own = strstr(run_text("\n%s", records), run_text("\nJobId=%s ", job));
    if (!own)
        return records;
    const char *next = strstr(own + 1, "\nJobId=");
    return next ? run_text("%.*s", (int)(next - own), own) : own;
}

/* A line of the job's details is "Nodes=node[1-2] CPU_IDs=0-7 Mem=1000 GRES=gpu:2(IDX:0-1)". */
static const char *read_nodes(struct allocation *allocation, const char *details)
{
    const struct words lines = words_split(details, "\n");
    struct words line_of_node = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.at[i] + strspn(lines.at[i], " ");
        if (!run_begins(line, "Nodes=") || !strstr(line, " CPU_IDs="))
            continue;
        const char *names = field(line, "Nodes=");
        const char *refusal = strchr(names, '[') ? show("hostnames", names, &names) : NULL;
        if (refusal)
            return refusal;
        allocation->has_devices |= *field(line, " GRES=") != '\0';
        words_join(&allocation->nodes, words_split(names, ",\n"));
        while (line_of_node.count < allocation->nodes.count)
            words_add(&line_of_node, line);
    }
    allocation->of_node = run_allocate(line_of_node.count * sizeof *allocation->of_node);
    for (size_t i = 0; i < line_of_node.count; i++)
        allocation->of_node[i] = (struct resources){count_cpus(field(line_of_node.at[i], " CPU_IDs=")),
                                                    strtoll(field(line_of_node.at[i], " Mem="), NULL, 10)};
    if (allocation->nodes.count && strcmp(field(details, "JobState="), "RUNNING") == 0)
        return NULL;
    return run_text("the Slurm job %s is not running; unset SLURM_JOB_ID to run without it", allocation->job);
}

/* A step's details have "TRES=cpu=2,mem=1.50G,node=1". One that cannot be asked about holds nothing. */
static struct resources read_step(const char *job, const char *step)
{
    static const char units[] = "MGTP";
    /* Batch and interactive steps hold nothing. Their numbers are just below 2^32. */
    const char *details;
    if (!step || strtoll(step, NULL, 10) > INT32_MAX || show("step", run_text("%s.%s", job, step), &details))
        return (struct resources){0};
    const char *held = field(details, " TRES=");
    char *unit;
    double memory = strtod(field(held, "mem="), &unit);
    for (const char *at = *unit ? strchr(units, *unit) : NULL; at && at > units; at--)
        memory *= 1024;
    return (struct resources){strtoll(field(held, "cpu="), NULL, 10), (int64_t)memory};
}

const char *allocation_read(struct allocation *allocation, const char *job, const char *step)
{
    *allocation = (struct allocation){.job = job, .held = read_step(job, step)};
    const char *details;
    const char *refusal = show("job", job, &details);
    return refusal ? refusal : read_nodes(allocation, record_of(job, details));
}

static struct resources total_of(const struct allocation *allocation)
{
    struct resources total = {0};
    for (size_t i = 0; i < allocation->nodes.count; i++) {
        total.cpus += allocation->of_node[i].cpus;
        total.memory += allocation->of_node[i].memory;
    }
    return total;
}

int64_t allocation_memory_per_cpu(const struct allocation *allocation, const struct program *program)
{
    if (allocation->of_node[0].memory == 0)
        return 0;
    return program->memory ? howmany(program->memory, program_cores(program)) : allocation->memory_per_cpu;
}

static struct resources need_of_rank(const struct allocation *allocation, const struct program *program)
{
    const int64_t cpus = program_cores(program);
    return (struct resources){cpus, cpus * allocation_memory_per_cpu(allocation, program)};
}

static struct resources need_of_all(const struct allocation *allocation, const struct request *request)
{
    struct resources need = {0};
    for (const struct program *program = request->programs; program < request->programs + request->count;
         program++) {
        const struct resources rank = need_of_rank(allocation, program);
        need.cpus += program->ranks * rank.cpus;
        need.memory += program->ranks * rank.memory;
    }
    return need;
}

/* A CPU's share of its node, or less if the programs that state their memory do not leave that much. */
static void share_memory(struct allocation *allocation, const struct request *request)
{
    const int64_t left = total_of(allocation).memory - need_of_all(allocation, request).memory;
    int64_t cpus = 0;
    for (const struct program *program = request->programs; program < request->programs + request->count;
         program++)
        cpus += program->memory ? 0 : program->ranks * program_cores(program);
    int64_t share = left / MAX(cpus, 1);
    for (size_t i = 0; i < allocation->nodes.count; i++)
        share = MIN(share, allocation->of_node[i].memory / MAX(allocation->of_node[i].cpus, 1));
    allocation->memory_per_cpu = MAX(share, 1);
}

/* Takes room for up to `most` ranks, and gives for how many. */
static int64_t take(struct resources *room, struct resources rank, int64_t most)
{
    most = MIN(most, room->cpus / rank.cpus);
    if (rank.memory)
        most = MIN(most, room->memory / rank.memory);
    room->cpus -= most * rank.cpus;
    room->memory -= most * rank.memory;
    return most;
}

static const char *describe(struct resources need)
{
    const char *cpus = run_text("%ld CPU%s", need.cpus, need.cpus == 1 ? "" : "s");
    return need.memory ? run_text("%s and %ld MiB", cpus, need.memory) : cpus;
}

static const char *place_on_hosts(const struct allocation *allocation, const struct program *program,
                                  struct resources *room)
{
    const struct resources rank = need_of_rank(allocation, program);
    for (size_t host = 0; host < program->hosts.count; host++) {
        const char *name = program->hosts.at[host];
        size_t node = 0;
        while (node < allocation->nodes.count && strcmp(allocation->nodes.at[node], name) != 0)
            node++;
        if (node == allocation->nodes.count)
            return run_text("%s asks for the host %s, which is not in the allocation", program->name, name);
        const struct resources left = room[node];
        const int64_t ranks = program_ranks_on(program, host);
        if (take(&room[node], rank, ranks) < ranks)
            return run_text("%s needs %s on %s, where the allocation has %s for it", program->name,
                            describe((struct resources){ranks * rank.cpus, ranks * rank.memory}), name,
                            describe(left));
    }
    return NULL;
}

/* Slurm places the ranks. This only finds that they cannot fit, as a rank does not span nodes. */
static const char *check_nodes(const struct allocation *allocation, const struct request *request)
{
    const size_t size = allocation->nodes.count * sizeof(struct resources);
    struct resources *room = memcpy(run_allocate(size), allocation->of_node, size);
    for (size_t i = 0; i < request->count; i++) {
        const char *refusal = place_on_hosts(allocation, &request->programs[i], room);
        if (refusal)
            return refusal;
    }
    for (const struct program *program = request->programs; program < request->programs + request->count;
         program++) {
        const struct resources rank = need_of_rank(allocation, program);
        int64_t left = program->hosts.count ? 0 : program->ranks;
        for (size_t node = 0; node < allocation->nodes.count; node++)
            left -= take(&(struct resources){room[node].cpus, room[node].memory}, rank, left);
        if (left > 0)
            return run_text(
                "%s needs %s for each rank, and the allocation's nodes have room for %ld such ranks, not %ld",
                program->name, describe(rank), program->ranks - left, program->ranks);
    }
    return NULL;
}

const char *allocation_fit(struct allocation *allocation, const struct request *request)
{
    share_memory(allocation, request);
    const struct resources total = total_of(allocation), need = need_of_all(allocation, request);
    const char *who =
        request->count == 1 ? run_text("%s needs", request->programs->name) : "the programs need";
    if (need.cpus > total.cpus)
        return run_text("%s %ld CPUs, and the allocation has %ld", who, need.cpus, total.cpus);
    if (need.memory > total.memory)
        return run_text("%s %ld MiB of memory, and the allocation has %ld", who, need.memory, total.memory);
    allocation->overlaps = need.cpus > total.cpus - allocation->held.cpus ||
                           need.memory > total.memory - allocation->held.memory;
    return check_nodes(allocation, request);
}
