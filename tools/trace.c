/* prmi trace: writes the Trace Event Format, an event at a time, so that a long trace need not fit in memory.
 */
#include "prmi/cohort/trace.h"

#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/tool.h"

#define MERGED "trace.json"
#define PLANNING_SECONDS "planning_seconds"

/* The kinds of line, after the phases. */
enum { PLAN = PRMI_PHASE_COUNT, BYTES, KINDS };
enum { CALLER, CALLEE, SIDES };

static const char *const side_names[SIDES] = {"caller", "callee"};

/* Any line but a file's first. */
struct entry {
    int side, kind;
    int64_t start, end;
    const char *proxy, *method;
    uint64_t sequence;
    int64_t counts[2]; /* plans made and shared, or bytes sent and received */
};

struct merge {
    FILE *to;
    size_t events;
    int process;
    int64_t offset, origin; /* nanoseconds: from this file's clock to the time of day; of the earliest span */
    json_t *methods;        /* for each method, for each phase, [count, seconds] */
    json_t *arrays[SIDES];  /* for each method that has plans or bytes on that side, their sums */
};

static void put_event(struct merge *merge, json_t *event)
{
    fputs(merge->events++ ? ",\n" : "\n", merge->to);
    json_dumpf(event, merge->to, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

/* Splits a line into `count` words; the last is the rest. */
static bool split(char *line, char *words[], int count)
{
    line[strcspn(line, "\n")] = '\0';
    for (int i = 0; i < count; i++)
        words[i] = i < count - 1 ? strsep(&line, " ") : line;
    return words[count - 1] != NULL;
}

static bool read_number(const char *word, int64_t *number)
{
    char *end;
    *number = strtoll(word, &end, 10);
    return end != word && !*end && *number > INT64_MIN / 4 && *number < INT64_MAX / 4;
}

static bool take_first_line(struct merge *merge, char *line)
{
    char *words[8];
    int64_t version;
    if (!split(line, words, 8) || strcmp(words[0], PRMI_TRACE_MAGIC) != 0 ||
        !read_number(words[1], &version) || version < PRMI_TRACE_OLDEST_VERSION ||
        version > PRMI_TRACE_VERSION || !read_number(words[5], &merge->offset))
        return false;
    char name[512];
    snprintf(name, sizeof name, "%s rank %s of %s (%s:%s)", words[7], words[2], words[3], words[6], words[4]);
    put_event(merge, json_pack("{ss ss si s{so}}", "ph", "M", "name", "process_name", "pid", ++merge->process,
                               "args", "name", tool_json_text(name)));
    return true;
}

/* That of an independent call is an id, which may have all 64 bits. */
static bool read_sequence(const char *word, uint64_t *sequence)
{
    char *end;
    errno = 0;
    *sequence = strtoull(word, &end, 10);
    return *word >= '0' && *word <= '9' && !*end && errno == 0;
}

static const char *kind_name(int kind)
{
    return kind == PLAN ? PRMI_TRACE_PLAN : kind == BYTES ? PRMI_TRACE_BYTES : prmi_phase_names[kind];
}

static bool read_entry(char *line, struct entry *entry)
{
    char *words[7];
    *entry = (struct entry){0};
    if (!split(line, words, 7) || !read_number(words[2], &entry->start) ||
        !read_number(words[3], &entry->end) || !read_sequence(words[5], &entry->sequence))
        return false;
    while (entry->side < SIDES && strcmp(words[0], side_names[entry->side]) != 0)
        entry->side++;
    while (entry->kind < KINDS && strcmp(words[1], kind_name(entry->kind)) != 0)
        entry->kind++;
    entry->proxy = words[4];
    entry->method = words[6];
    if (entry->side == SIDES || entry->kind == KINDS)
        return false;
    if (entry->kind < PRMI_PHASE_COUNT)
        return true;
    if (!split(words[6], words, 3))
        return false;
    entry->method = words[2];
    return read_number(words[0], &entry->counts[0]) && read_number(words[1], &entry->counts[1]) &&
           entry->counts[0] >= 0 && entry->counts[1] >= 0;
}

static void add_count(json_t *sum, int64_t count)
{
    const json_int_t before = json_integer_value(sum);
    json_integer_set(sum, before > INT64_MAX - count ? INT64_MAX : before + count);
}

static void add_duration(json_t *sum, const struct entry *entry)
{
    json_real_set(sum, json_real_value(sum) + 1e-9 * (double)(entry->end - entry->start));
}

/* The name of one of the two counts of a plan or of bytes. */
static const char *count_name(int kind, int which)
{
    static const char *const names[][2] = {{"plans_made", "plans_shared"}, {"sent_bytes", "received_bytes"}};
    return names[kind - PLAN][which];
}

static void add_to_sums(struct merge *merge, const char *method, const struct entry *entry)
{
    if (!json_object_get(merge->methods, method))
        json_object_set_new(merge->methods, method,
                            json_pack("[[if][if][if][if]]", 0, 0.0, 0, 0.0, 0, 0.0, 0, 0.0));
    if (entry->kind < PRMI_PHASE_COUNT) {
        json_t *sums = json_array_get(json_object_get(merge->methods, method), (size_t)entry->kind);
        add_count(json_array_get(sums, 0), 1);
        add_duration(json_array_get(sums, 1), entry);
        return;
    }
    json_t *arrays = merge->arrays[entry->side];
    if (!json_object_get(arrays, method))
        json_object_set_new(arrays, method,
                            json_pack("{si si si si sf}", count_name(BYTES, 0), 0, count_name(BYTES, 1), 0,
                                      count_name(PLAN, 0), 0, count_name(PLAN, 1), 0, PLANNING_SECONDS, 0.0));
    json_t *sums = json_object_get(arrays, method);
    for (int which = 0; which < 2; which++)
        add_count(json_object_get(sums, count_name(entry->kind, which)), entry->counts[which]);
    if (entry->kind == PLAN)
        add_duration(json_object_get(sums, PLANNING_SECONDS), entry);
}

static json_t *arguments_of(const struct entry *entry)
{
    json_t *arguments =
        json_pack("{so sI}", "proxy", tool_json_text(entry->proxy), "call", (json_int_t)entry->sequence);
    if (entry->kind < PRMI_PHASE_COUNT)
        return arguments;
    json_object_set_new(arguments, "side", json_string(side_names[entry->side]));
    for (int which = 0; which < 2; which++)
        json_object_set_new(arguments, count_name(entry->kind, which), json_integer(entry->counts[which]));
    return arguments;
}

static json_t *event_of(const struct merge *merge, const struct entry *entry, json_t *name, const char *type,
                        int64_t time)
{
    /* Perfetto names the track of an asynchronous event after the event, and shows no category there. */
    json_t *label = json_sprintf("%s %s", json_string_value(name), kind_name(entry->kind));
    return json_pack("{ss so ss si si sf so}", "ph", type, "name", label, "cat", kind_name(entry->kind),
                     "pid", merge->process, "tid", entry->kind, "ts",
                     1e-3 * (double)(time + merge->offset - merge->origin), "args", arguments_of(entry));
}

/* Spans of one kind may overlap, so they are asynchronous events. With a plain "id" they would belong to no
 * process, and all ranks would share their tracks. */
static void put_span(struct merge *merge, const struct entry *entry, json_t *name)
{
    const size_t id = merge->events;
    for (int is_end = 0; is_end < 2; is_end++) {
        json_t *event = event_of(merge, entry, name, is_end ? "e" : "b", is_end ? entry->end : entry->start);
        json_object_set_new(event, "id2", json_pack("{so}", "local", json_sprintf("0x%zx", id)));
        put_event(merge, event);
    }
}

static bool take_line(struct merge *merge, char *line)
{
    struct entry entry;
    if (!read_entry(line, &entry))
        return false;
    json_t *name = tool_json_text(entry.method);
    add_to_sums(merge, json_string_value(name), &entry);
    if (entry.kind == BYTES)
        put_event(merge, event_of(merge, &entry, name, "i", entry.start));
    else
        put_span(merge, &entry, name);
    json_decref(name);
    return true;
}

/* A killed process leaves a cut line and then zero bytes, which is no damage. */
static int read_file(struct merge *merge, const char *name)
{
    static const char cut[] = PRMI_TRACE_CUT " ";
    FILE *file = fopen(name, "re");
    if (!file)
        return tool_fail(TOOL_FAILED, "cannot read %s: %m", name);
    char line[2048];
    int status = TOOL_OK;
    if (!fgets(line, sizeof line, file) || !take_first_line(merge, line))
        status = tool_fail(TOOL_FAILED, "%s is no trace of version %d to %d; it is left out", name,
                           PRMI_TRACE_OLDEST_VERSION, PRMI_TRACE_VERSION);
    for (size_t number = 2; !status && fgets(line, sizeof line, file) && strchr(line, '\n'); number++)
        if (strncmp(line, cut, sizeof cut - 1) == 0)
            status =
                tool_fail(TOOL_FAILED, "%s is cut short (%.*s), so its process's later calls are missing",
                          name, (int)strcspn(line + sizeof cut - 1, "\n"), line + sizeof cut - 1);
        else if (!take_line(merge, line))
            status =
                tool_fail(TOOL_FAILED, "%s is damaged at line %zu; the rest of it is left out", name, number);
    fclose(file);
    return status;
}

static void print_arrays(const struct merge *merge)
{
    const char *method;
    json_t *phases;
    if (json_object_size(merge->arrays[CALLER]) + json_object_size(merge->arrays[CALLEE]) == 0)
        return;
    printf(
        "\nParallel arrays: bytes, plans, and milliseconds of planning.\n%-32s %-6s %14s %14s %8s %8s %11s\n",
        "METHOD", "SIDE", "SENT", "RECEIVED", "MADE", "SHARED", "PLANNING");
    json_object_foreach (merge->methods, method, phases) {
        for (int side = 0; side < SIDES; side++) {
            const json_t *sums = json_object_get(merge->arrays[side], method);
            if (sums)
                printf("%-32s %-6s %14lld %14lld %8lld %8lld %11.3f\n", method, side_names[side],
                       json_integer_value(json_object_get(sums, count_name(BYTES, 0))),
                       json_integer_value(json_object_get(sums, count_name(BYTES, 1))),
                       json_integer_value(json_object_get(sums, count_name(PLAN, 0))),
                       json_integer_value(json_object_get(sums, count_name(PLAN, 1))),
                       1e3 * json_real_value(json_object_get(sums, PLANNING_SECONDS)));
        }
    }
}

static int print_sums(const struct merge *merge, bool json)
{
    json_t *rows = json_array();
    const char *method;
    json_t *phases;
    if (!json)
        printf("Milliseconds, summed over calls and ranks.\n%-32s %8s %11s %8s %11s %11s %11s\n", "METHOD",
               "CALLS", "CALLING", "RUNS", "WAITING", "TRANSFER", "RUNNING");
    json_object_foreach (merge->methods, method, phases) {
        json_int_t count[PRMI_PHASE_COUNT];
        double seconds[PRMI_PHASE_COUNT];
        for (size_t phase = 0; phase < PRMI_PHASE_COUNT; phase++)
            json_unpack(json_array_get(phases, phase), "[If]", &count[phase], &seconds[phase]);
        json_t *row = json_pack("{ss sI sf sI sf sf sf}", "method", method, "calls", count[PRMI_PHASE_CALL],
                                "calling_seconds", seconds[PRMI_PHASE_CALL], "runs", count[PRMI_PHASE_RUN],
                                "waiting_seconds", seconds[PRMI_PHASE_WAIT], "transfer_seconds",
                                seconds[PRMI_PHASE_TRANSFER], "running_seconds", seconds[PRMI_PHASE_RUN]);
        for (int side = 0; side < SIDES; side++)
            if (json_object_get(merge->arrays[side], method))
                json_object_set(row, side_names[side], json_object_get(merge->arrays[side], method));
        json_array_append_new(rows, row);
        if (!json)
            printf("%-32s %8lld %11.3f %8lld %11.3f %11.3f %11.3f\n", method, count[PRMI_PHASE_CALL],
                   1e3 * seconds[PRMI_PHASE_CALL], count[PRMI_PHASE_RUN], 1e3 * seconds[PRMI_PHASE_WAIT],
                   1e3 * seconds[PRMI_PHASE_TRANSFER], 1e3 * seconds[PRMI_PHASE_RUN]);
    }
    if (!json)
        print_arrays(merge);
    const int status = json ? tool_print_json(json_incref(rows)) : TOOL_OK;
    json_decref(rows);
    return status;
}

static int is_trace(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && strcmp(suffix, PRMI_TRACE_SUFFIX) == 0;
}

/* So that no time is negative, the origin is the earliest start of any span. */
static int64_t find_origin(struct dirent *const files[], int count)
{
    int64_t origin = INT64_MAX;
    for (int i = 0; i < count; i++) {
        FILE *file = fopen(files[i]->d_name, "re");
        char line[2048];
        char *words[8];
        int64_t offset, start;
        if (file && fgets(line, sizeof line, file) && split(line, words, 8) && read_number(words[5], &offset))
            while (fgets(line, sizeof line, file) && split(line, words, 7) && read_number(words[2], &start))
                origin = start + offset < origin ? start + offset : origin;
        if (file)
            fclose(file);
    }
    return origin == INT64_MAX ? 0 : origin;
}

int tool_trace(int argc, char **argv)
{
    bool json = false;
    if (tool_parse(argc, argv, &json, 1))
        return TOOL_USAGE;
    const char *folder = argv[optind];
    struct dirent **files;
    const int count = chdir(folder) == 0 ? scandir(".", &files, is_trace, alphasort) : -1;
    if (count < 0)
        return tool_fail(TOOL_FAILED, "cannot read %s: %m", folder);
    struct merge merge = {count ? fopen(MERGED, "we") : NULL, .origin = find_origin(files, count),
                          .methods = json_object(), .arrays = {json_object(), json_object()}};
    int status = TOOL_OK;
    if (merge.to)
        fputs("{\"traceEvents\":[", merge.to);
    for (int i = 0; i < count; i++) {
        if (merge.to && read_file(&merge, files[i]->d_name))
            status = TOOL_FAILED;
        free(files[i]);
    }
    free((void *)files);
    if (count == 0)
        status =
            tool_fail(TOOL_FAILED, "%s has no traces; run the programs with PRMI_TRACE set to it", folder);
    else if (!merge.to || (fputs("\n]}\n", merge.to) < 0) + (fclose(merge.to) != 0))
        status = tool_fail(TOOL_FAILED, "cannot write %s/" MERGED ": %m", folder);
    else if (print_sums(&merge, json))
        status = TOOL_FAILED;
    else if (!json)
        printf("Open %s/" MERGED " in Perfetto.\n", folder);
    json_decref(merge.methods);
    for (int side = 0; side < SIDES; side++)
        json_decref(merge.arrays[side]);
    return status;
}
