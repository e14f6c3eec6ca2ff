/* prmi trace: writes the Trace Event Format, an event at a time, so that a long trace need not fit in memory.
 */
#include "prmi/cohort/trace.h"

#include <dirent.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/tool.h"

#define MERGED "trace.json"

struct merge {
    FILE *to;
    size_t events;
    int process;
    int64_t offset, origin; /* nanoseconds: from this file's clock to the time of day; of the earliest span */
    json_t *methods;        /* for each method, for each phase, [count, seconds] */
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
        !read_number(words[1], &version) || version != PRMI_TRACE_VERSION ||
        !read_number(words[5], &merge->offset))
        return false;
    char name[512];
    snprintf(name, sizeof name, "%s rank %s of %s (%s:%s)", words[7], words[2], words[3], words[6], words[4]);
    put_event(merge, json_pack("{ss ss si s{so}}", "ph", "M", "name", "process_name", "pid", ++merge->process,
                               "args", "name", tool_json_text(name)));
    return true;
}

static void add_time(json_t *methods, const char *method, int phase, double seconds)
{
    if (!json_object_get(methods, method))
        json_object_set_new(methods, method, json_pack("[[if][if][if][if]]", 0, 0.0, 0, 0.0, 0, 0.0, 0, 0.0));
    json_t *sums = json_array_get(json_object_get(methods, method), (size_t)phase);
    json_integer_set(json_array_get(sums, 0), json_integer_value(json_array_get(sums, 0)) + 1);
    json_real_set(json_array_get(sums, 1), json_real_value(json_array_get(sums, 1)) + seconds);
}

static bool take_span(struct merge *merge, char *line)
{
    char *words[7];
    int64_t start, end, sequence;
    if (!split(line, words, 7) || !read_number(words[2], &start) || !read_number(words[3], &end) ||
        !read_number(words[5], &sequence))
        return false;
    int phase = 0;
    while (phase < PRMI_PHASE_COUNT && strcmp(words[1], prmi_phase_names[phase]) != 0)
        phase++;
    if (phase == PRMI_PHASE_COUNT)
        return false;
    json_t *name = tool_json_text(words[6]);
    add_time(merge->methods, json_string_value(name), phase, 1e-9 * (double)(end - start));
    /* Spans of one phase may overlap, so they are asynchronous events. */
    for (int is_end = 0; is_end < 2; is_end++)
        put_event(merge, json_pack("{ss sO ss si si sI sf s{so sI}}", "ph", is_end ? "e" : "b", "name", name,
                                   "cat", words[1], "pid", merge->process, "tid", phase, "id",
                                   (json_int_t)(merge->events - (size_t)is_end), "ts",
                                   1e-3 * (double)((is_end ? end : start) + merge->offset - merge->origin),
                                   "args", "proxy", tool_json_text(words[4]), "call", (json_int_t)sequence));
    json_decref(name);
    return true;
}

/* A killed process leaves a cut line and then zero bytes, which is no damage. */
static int read_file(struct merge *merge, const char *name)
{
    FILE *file = fopen(name, "re");
    if (!file)
        return tool_fail(TOOL_FAILED, "cannot read %s: %m", name);
    char line[2048];
    int status = TOOL_OK;
    if (!fgets(line, sizeof line, file) || !take_first_line(merge, line))
        status =
            tool_fail(TOOL_FAILED, "%s is no trace of version %d; it is left out", name, PRMI_TRACE_VERSION);
    for (size_t number = 2; !status && fgets(line, sizeof line, file) && strchr(line, '\n'); number++)
        if (!take_span(merge, line))
            status =
                tool_fail(TOOL_FAILED, "%s is damaged at line %zu; the rest of it is left out", name, number);
    fclose(file);
    return status;
}

static int print_times(json_t *methods, bool json)
{
    json_t *rows = json_array();
    const char *method;
    json_t *phases;
    if (!json)
        printf("Milliseconds, summed over calls and ranks.\n%-32s %8s %11s %8s %11s %11s %11s\n", "METHOD",
               "CALLS", "CALLING", "RUNS", "WAITING", "TRANSFER", "RUNNING");
    json_object_foreach (methods, method, phases) {
        json_int_t count[PRMI_PHASE_COUNT];
        double seconds[PRMI_PHASE_COUNT];
        for (size_t phase = 0; phase < PRMI_PHASE_COUNT; phase++)
            json_unpack(json_array_get(phases, phase), "[If]", &count[phase], &seconds[phase]);
        json_array_append_new(
            rows, json_pack("{ss sI sf sI sf sf sf}", "method", method, "calls", count[PRMI_PHASE_CALL],
                            "calling_seconds", seconds[PRMI_PHASE_CALL], "runs", count[PRMI_PHASE_RUN],
                            "waiting_seconds", seconds[PRMI_PHASE_WAIT], "transfer_seconds",
                            seconds[PRMI_PHASE_TRANSFER], "running_seconds", seconds[PRMI_PHASE_RUN]));
        if (!json)
            printf("%-32s %8lld %11.3f %8lld %11.3f %11.3f %11.3f\n", method, count[PRMI_PHASE_CALL],
                   1e3 * seconds[PRMI_PHASE_CALL], count[PRMI_PHASE_RUN], 1e3 * seconds[PRMI_PHASE_WAIT],
                   1e3 * seconds[PRMI_PHASE_TRANSFER], 1e3 * seconds[PRMI_PHASE_RUN]);
    }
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
                          .methods = json_object()};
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
    else if (print_times(merge.methods, json))
        status = TOOL_FAILED;
    else if (!json)
        printf("Open %s/" MERGED " in Perfetto.\n", folder);
    json_decref(merge.methods);
    return status;
}
