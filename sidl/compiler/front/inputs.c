/* Finds, reads and parses the files of a run. */
#include "sidl/compiler/front/inputs.h"

#include "sidl/compiler/base/bounds.h"
#include "sidl/compiler/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char builtin_text[] = {
#include "sidl/compiler/front/builtin_text.inc"
    0};

struct reading {
    struct inputs *inputs;
    struct diagnostics *diagnostics;
    struct table seen; /* real paths */
};

struct unit *parse_builtin_unit(struct diagnostics *diagnostics)
{
    static const struct source source = {"(built in)", builtin_text, sizeof builtin_text - 1};
    return parse_unit(&source, UNIT_BUILTIN, diagnostics);
}

static struct unit *refuse_size(const char *path, struct diagnostics *diagnostics)
{
    report_error(diagnostics, NOWHERE, "%s is larger than the limit of %d MiB", path, MAX_SIDL_BYTES >> 20);
    return NULL;
}

/* The unit of a file's bytes, which are terminated; NULL, with an error, if they cannot be SIDL. */
static struct unit *parse_bytes(const char *path, const char *bytes, size_t length, enum unit_origin origin,
                                struct diagnostics *diagnostics)
{
    if (length > MAX_SIDL_BYTES)
        return refuse_size(path, diagnostics);
    const char *encoding = wide_encoding(bytes, length);
    if (encoding)
        report_error(diagnostics, NOWHERE, "%s is in %s: save it as UTF-8", path, encoding);
    else if (strncmp(bytes, "<?xml", strlen("<?xml")) == 0)
        report_error(diagnostics, NOWHERE, "%s is XML, which sidlc does not read: give the .sidl file", path);
    else
        return parse_unit(source_from_sidl(diagnostics->arena, path, bytes, length), origin, diagnostics);
    return NULL;
}

/* The file's unit; NULL, with an error, if it cannot be read. */
static struct unit *parse_path(const char *path, enum unit_origin origin, struct diagnostics *diagnostics)
{
    struct text text = {0};
    int error = file_read(path, MAX_SIDL_BYTES, &text);
    struct unit *unit = NULL;
    if (error == EFBIG)
        refuse_size(path, diagnostics);
    else if (error)
        report_error(diagnostics, NOWHERE, "cannot read %s: %s", path, strerror(error));
    else
        unit = parse_bytes(path, text.data, text.length, origin, diagnostics);
    text_free(&text);
    return unit;
}

static bool is_new(struct reading *reading, const char *path)
{
    struct arena *arena = reading->diagnostics->arena;
    char *real = realpath(path, NULL);
    const char *key = arena_format(arena, "%s", real ? real : path);
    free(real);
    return !table_add(arena, &reading->seen, key, key);
}

static void add_unit(struct reading *reading, struct unit *unit)
{
    LIST_ADD(reading->diagnostics->arena, reading->inputs->units, unit);
    LIST_ADD(reading->diagnostics->arena, reading->inputs->paths, unit->source->path);
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, suffix) == 0;
}

/* A broken file of a repository may have nothing to do with this run. */
static void read_repository_file(struct reading *reading, const char *path)
{
    struct diagnostics own = {.arena = reading->diagnostics->arena, .quiet = true};
    struct unit *unit = parse_path(path, UNIT_REPOSITORY, &own);
    if (unit && !unit->has_errors)
        add_unit(reading, unit);
    else
        report_warning(reading->diagnostics, NOWHERE, "%s is left out; --parse-check shows its errors", path);
}

static void read_repository(struct reading *reading, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        report_warning(reading->diagnostics, NOWHERE, "cannot read the repository %s: %s", folder,
                       strerror(errno));
        return;
    }
    bool has_xml = false;
    for (int i = 0; i < count; i++) {
        const char *path = arena_format(reading->diagnostics->arena, "%s/%s", folder, entries[i]->d_name);
        has_xml |= has_suffix(path, ".xml");
        if (has_suffix(path, ".sidl") && is_new(reading, path))
            read_repository_file(reading, path);
        free(entries[i]);
    }
    free((void *)entries);
    if (has_xml)
        report_warning(reading->diagnostics, NOWHERE,
                       "sidlc does not read the XML in %s: fill it with --text=sidl", folder);
}

static bool is_symbol_name(const char *input)
{
    struct stat status;
    bool is_file = stat(input, &status) == 0 && !S_ISDIR(status.st_mode);
    return !is_file && !strchr(input, '/') && !has_suffix(input, ".sidl") && !has_suffix(input, ".idl");
}

/* `unit` is NULL if it could not be read. */
static void add_input(struct reading *reading, struct unit *unit)
{
    if (unit)
        add_unit(reading, unit);
    else
        reading->inputs->is_incomplete = true;
}

void inputs_read(struct inputs *inputs, const struct input_request *request, struct diagnostics *diagnostics)
{
    struct reading reading = {inputs, diagnostics, {0}};
    enum unit_origin origin = request->is_builtin ? UNIT_BUILTIN : UNIT_INPUT;
    if (!request->is_builtin)
        LIST_ADD(diagnostics->arena, inputs->units, parse_builtin_unit(diagnostics));
    FOR_EACH (input, request->given) {
        if (request->takes_names && is_symbol_name(input))
            LIST_ADD(diagnostics->arena, inputs->names, input);
        else if (is_new(&reading, input))
            add_input(&reading, parse_path(input, origin, diagnostics));
    }
    if (request->text)
        add_input(&reading, parse_bytes("<text>", request->text, strlen(request->text), origin, diagnostics));
    FOR_EACH (folder, request->repositories)
        read_repository(&reading, folder);
}
