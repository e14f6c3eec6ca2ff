/* prmi new: writes a project to start from. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sidl/compiler/emit/c/emit.h"
#include "sidl/compiler/emit/cxx/emit.h"
#include "sidl/compiler/emit/cxx/names.h"
#include "sidl/compiler/emit/fortran/emit.h"
#include "sidl/compiler/emit/python/emit.h"
#include "sidl/compiler/emit/python/names.h"
#include "sidl/compiler/front/check/reserved.h"
#include "sidl/compiler/front/inputs.h"
#include "sidl/runtime/base/buffer.h"
#include "tools/tool.h"

#define PLACEHOLDER "NAME"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_NAME = 64, WORD_SIZE = LONGEST_NAME + 8 };
enum side { CLIENT, SERVER, SIDES };

/* The files of tools/template. A line such as "@ client=c server=c" begins a stretch that is kept if either
 * holds, and a line "@" one that is always kept. */
static const struct template
{
    const char *name, *text;
}
TEMPLATES[] = {
#include "tools/templates.inc"
};
enum { TEMPLATE_COUNT = sizeof TEMPLATES / sizeof *TEMPLATES };

static const struct dialect {
    struct language language;
    const char *title, *extension;
    /* What a package must not be called because of the templates, with a blank on each side of each. */
    const char *taken[SIDES];
} DIALECTS[] = {
    {{.name = "c", .emit = emit_c}, "C", ".c", {"", ""}},
    {{.name = "cxx", .emit = emit_cxx}, "C++", ".cxx", {"", ""}},
    {{.name = "fortran", .emit = emit_fortran},
     "Fortran",
     ".f90",
     {" client error first i proxy rank total u ", " object server sum "}},
    {{.name = "python", .emit = emit_python}, "Python", ".py", {"", ""}},
};
enum { DIALECT_COUNT = sizeof DIALECTS / sizeof *DIALECTS };
static const char *const SIDE_NAMES[SIDES] = {"client", "server"};

struct project {
    const char *name;
    const struct dialect *dialects[SIDES];
};

static bool is_kept(const struct project *project, const char *conditions, size_t length)
{
    bool holds = length == 0;
    for (int side = 0; side < SIDES; side++) {
        char word[WORD_SIZE];
        const size_t size = (size_t)snprintf(word, sizeof word, " %s=%s", SIDE_NAMES[side],
                                             project->dialects[side]->language.name);
        for (const char *at = conditions; (at = strstr(at, word)) && at < conditions + length; at++)
            holds |= at[size] == ' ' || at[size] == '\n';
    }
    return holds;
}

static void expand(struct sidl_buffer *to, const char *text, const struct project *project)
{
    bool keeps = true;
    for (const char *end; *text; text = end) {
        end = strchrnul(text, '\n');
        if (*text == '@')
            keeps = is_kept(project, text + 1, (size_t)(end - text - 1));
        end += *end != '\0';
        if (*text == '@' || !keeps)
            continue;
        for (const char *at; (at = strstr(text, PLACEHOLDER)) && at < end; text = at + strlen(PLACEHOLDER))
            sidl_buffer_printf(to, "%.*s%s", (int)(at - text), text, project->name);
        sidl_buffer_printf(to, "%.*s", (int)(end - text), text);
    }
}

/* A source file is the client's if it is called so, and else the server's. */
static bool belongs(const struct template *template, const struct project *project)
{
    const char *extension = strchr(template->name, '.');
    const enum side side = strncmp(template->name, "client.", strlen("client.")) == 0 ? CLIENT : SERVER;
    return !extension || strcmp(extension, ".sidl") == 0 ||
           strcmp(extension, project->dialects[side]->extension) == 0;
}

/* Without `writes`, only makes sure that the file is not there. */
static int put(const struct template *template, const struct project *project, bool writes)
{
    struct sidl_buffer path = {0}, text = {0};
    expand(&path, PLACEHOLDER "/", project);
    expand(&path, template->name, project);
    expand(&text, template->text, project);
    const char *file_name = sidl_buffer_text(&path);
    struct stat about;
    int status = TOOL_OK;
    FILE *file = writes ? fopen(file_name, "wxe") : NULL;
    if (!writes && lstat(file_name, &about) == 0)
        status = tool_fail(TOOL_FAILED, "%s exists, so nothing was written", file_name);
    else if (writes && (!file || (fputs(sidl_buffer_text(&text), file) < 0) + (fclose(file) != 0)))
        status = tool_fail(TOOL_FAILED, "cannot write %s: %m", file_name);
    sidl_buffer_free(&path);
    sidl_buffer_free(&text);
    return status;
}

/* Whether sidlc would generate that side without a word, and leave the package's name as it is. */
static bool sidlc_takes(const struct project *project, enum side side)
{
    struct sidl_buffer sidl = {0};
    for (int i = 0; i < TEMPLATE_COUNT; i++)
        if (strstr(TEMPLATES[i].name, ".sidl"))
            expand(&sidl, TEMPLATES[i].text, project);
    const char *text = sidl_buffer_text(&sidl);

    struct arena arena = {0};
    struct diagnostics diagnostics = {.arena = &arena};
    struct model model = {0};
    struct analysis analysis = {.arena = &arena, .diagnostics = &diagnostics, .model = &model};
    unit_list units = {0};
    LIST_ADD(&arena, units, parse_builtin_unit(&diagnostics));
    LIST_ADD(
        &arena, units,
        parse_unit(source_from_sidl(&arena, project->name, text, strlen(text)), UNIT_INPUT, &diagnostics));
    analyse(&analysis, units, NULL, 0);

    const struct target target = {.action = side == CLIENT ? ACTION_CLIENT : ACTION_SERVER,
                                  .language = &project->dialects[side]->language};
    struct output output = {
        .arena = &arena, .model = &model, .target = &target, .diagnostics = &diagnostics, .names_only = true};
    bool is_renamed = false;
    FOR_EACH (symbol, model.symbols) {
        symbol->is_selected = symbol->is_input;
        if (symbol->is_input && target.language->emit == emit_cxx)
            is_renamed |= strcmp(cxx_short_name(&arena, symbol), symbol->short_name) != 0;
        if (symbol->is_input && target.language->emit == emit_python)
            is_renamed |= strcmp(python_name(&arena, symbol->short_name), symbol->short_name) != 0;
    }
    if (!diagnostics.errors)
        target.language->emit(&output);
    const bool takes = !diagnostics.errors && !diagnostics.warnings && !is_renamed;
    arena_free(&arena);
    sidl_buffer_free(&sidl);
    return takes;
}

static int check_project_name(const struct project *project)
{
    const char *name = project->name;
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789")] || strlen(name) > LONGEST_NAME)
        return tool_usage("'%s' cannot name a package: use up to %d letters and digits, a letter first", name,
                          LONGEST_NAME);
    char word[WORD_SIZE];
    snprintf(word, sizeof word, " %s ", name);
    if (is_reserved_name(name) || is_foreign_keyword(name) || strcasestr(" prmi sidl sidlx ", word))
        return tool_usage("'%s' cannot name a package: the word is reserved", name);
    for (enum side side = CLIENT; side < SIDES; side++) {
        const struct dialect *dialect = project->dialects[side];
        if (strcasestr(dialect->taken[side], word) || !sidlc_takes(project, side))
            return tool_usage("'%s' cannot name the package of a %s %s: it is taken there, or too long", name,
                              dialect->title, SIDE_NAMES[side]);
    }
    return TOOL_OK;
}

static int choose(struct project *project, enum side side, const char *language)
{
    if (strcasecmp(language, "fortran") == 0 && strcmp(TOOL_FC, "no") == 0)
        return tool_fail(TOOL_FAILED, "prmi was built without a Fortran compiler; build it with FC=COMPILER");
    if (strcasecmp(language, "python") == 0 && !TOOL_HAS_PYTHON)
        return tool_fail(TOOL_FAILED, "prmi was built without Python; build it with PYTHON=INTERPRETER");
    for (int i = 0; i < DIALECT_COUNT; i++) {
        if (strcasecmp(language, DIALECTS[i].language.name) == 0 ||
            strcasecmp(language, DIALECTS[i].title) == 0) {
            project->dialects[side] = &DIALECTS[i];
            return TOOL_OK;
        }
    }
    return tool_usage("--%s takes c, cxx, fortran or python, not '%s'", SIDE_NAMES[side], language);
}

static int parse(struct project *project, int argc, char **argv)
{
    static const struct option options[] = {
        {"client", required_argument, NULL, 'c'}, {"server", required_argument, NULL, 's'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        const int status =
            option == '?' ? tool_bad_option(argv) : choose(project, option == 'c' ? CLIENT : SERVER, optarg);
        if (status)
            return status;
    }
    if (argc - optind != 1)
        return tool_usage("it takes 1 argument, not %d", argc - optind);
    project->name = argv[optind];
    return check_project_name(project);
}

int tool_new(int argc, char **argv)
{
    struct project project = {.name = "", .dialects = {DIALECTS, DIALECTS}};
    const int status = parse(&project, argc, argv);
    if (status)
        return status;
    if (mkdir(project.name, S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST)
        return tool_fail(TOOL_FAILED, "cannot make the folder %s: %m", project.name);
    for (int writes = 0; writes < 2; writes++)
        for (int i = 0; i < TEMPLATE_COUNT; i++)
            if (belongs(&TEMPLATES[i], &project) && put(&TEMPLATES[i], &project, writes))
                return TOOL_FAILED;
    printf("Wrote %s/. Next: make -C %s run\n", project.name, project.name);
    return TOOL_OK;
}
