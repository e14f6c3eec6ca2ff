/* Reads the command line, which is Babel's. */
#include "sidl/compiler/options.h"

#include "sidl/compiler/emit/c/emit.h"
#include "sidl/compiler/emit/cxx/emit.h"
#include "sidl/compiler/emit/fortran/emit.h"
#include "sidl/compiler/emit/python/emit.h"
#include "sidl/compiler/emit/sidl/emit.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* A line for each folder of emit/. */
static const struct language languages[] = {
    {.name = "c", .emit = emit_c},
    {.name = "cxx", .aliases = " c++ cpp ucxx ", .emit = emit_cxx},
    {.name = "fortran", .emit = emit_fortran},
    {.name = "python", .emit = emit_python},
    {.name = "sidl", .emit = emit_sidl, .is_text = true},
};

static const char help[] =
    "Usage: sidlc ACTION [OPTION...] INPUT...\n"
    "Compiles SIDL. An input is a file, or the dotted name of a type or package in a repository.\n\n"
    "Actions, where LANGUAGE is c, cxx, fortran or python (which gets only .pyi files, for type checkers):\n"
    "  -c, --client=LANGUAGE        stubs, for callers\n"
    "  -s, --server=LANGUAGE        stubs, skeletons and the Impl files that you fill in\n"
    "  -p, --parse-check            only check\n"
    "  -t, --text=sidl              SIDL, for a repository\n"
    "      --multi                  several actions, each with the options before it\n\n"
    "Where files come from and go:\n"
    "  -o, --output-directory=DIR\n"
    "  -R, --repository-path=DIRS   folders of .sidl files, separated by ';'\n"
    "  -V, --vpath=DIR              read existing Impl files from there\n"
    "      --update-vpath           with -V: write them there too\n"
    "  -g, --generate-subdirs       a folder for each package\n"
    "      --short-file-names       with -g: no package in file names\n"
    "  -l, --language-subdirs       all below LANGUAGE/\n"
    "  -u, --hide-glue              all but Impl files below glue/ (-g, -l and -u have -off forms)\n\n"
    "What is generated:\n"
    "  -e, --exclude=REGEX          not the symbols whose dotted name matches\n"
    "      --include-referenced     also the types that the inputs use (-E, --exclude-external: not)\n"
    "  -i, --generate-hooks         _pre and _post hooks\n"
    "      --cca-mode               new methods throw sidl.NotImplementedException\n"
    "      --suppress-ior, --suppress-stubs\n"
    "      --suppress-contracts     no warning that contracts are not enforced\n\n"
    "For builds:\n"
    "  -m, --make-prefix=PREFIX     for babel.make and its variables\n"
    "      --makefile               write a sample GNUmakefile\n"
    "      --depfile=FILE           write a make rule: FILE, less its suffix, depends on what was read\n"
    "      --list-outputs           print the files' names, and write nothing\n"
    "  -w, --no-warnings\n"
    "  -v, --version; -h, --help\n\n"
    "Example:\n"
    "  sidlc --server=c -o gen heat.sidl\n";

enum {
    INPUT = 1,
    IGNORED = 256,
    MULTI,
    REFERENCED,
    PACKAGES_OFF,
    LANGUAGES_OFF,
    GLUE_OFF,
    SHORT_NAMES,
    NO_IOR,
    NO_STUBS,
    NO_CONTRACTS,
    MAKEFILE,
    CCA_MODE,
    DEPFILE,
    LIST_OUTPUTS,
    UPDATE_VPATH,
    BUILTIN,
    BY_HAND
};

static const struct option long_options[] = {
    {"client", required_argument, NULL, 'c'},
    {"server", required_argument, NULL, 's'},
    {"parse-check", no_argument, NULL, 'p'},
    {"text", required_argument, NULL, 't'},
    {"repository-path", required_argument, NULL, 'R'},
    {"output-directory", required_argument, NULL, 'o'},
    {"vpath", required_argument, NULL, 'V'},
    {"update-vpath", no_argument, NULL, UPDATE_VPATH},
    {"make-prefix", required_argument, NULL, 'm'},
    {"exclude", required_argument, NULL, 'e'},
    {"exclude-external", no_argument, NULL, 'E'},
    {"include-referenced", no_argument, NULL, REFERENCED},
    {"generate-hooks", no_argument, NULL, 'i'},
    {"suppress-contracts", no_argument, NULL, NO_CONTRACTS},
    {"generate-subdirs", no_argument, NULL, 'g'},
    {"generate-subdirs-off", no_argument, NULL, PACKAGES_OFF},
    {"language-subdirs", no_argument, NULL, 'l'},
    {"language-subdirs-off", no_argument, NULL, LANGUAGES_OFF},
    {"hide-glue", no_argument, NULL, 'u'},
    {"hide-glue-off", no_argument, NULL, GLUE_OFF},
    {"short-file-names", no_argument, NULL, SHORT_NAMES},
    {"suppress-ior", no_argument, NULL, NO_IOR},
    {"suppress-stubs", no_argument, NULL, NO_STUBS},
    {"makefile", no_argument, NULL, MAKEFILE},
    {"cca-mode", no_argument, NULL, CCA_MODE},
    {"multi", no_argument, NULL, MULTI},
    {"depfile", required_argument, NULL, DEPFILE},
    {"list-outputs", no_argument, NULL, LIST_OUTPUTS},
    {"no-warnings", no_argument, NULL, 'w'},
    {"version", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"rename-splicers", no_argument, NULL, IGNORED}, /* old names are always converted */
    {"fast-call", no_argument, NULL, 'f'},
    {"suppress-timestamp", no_argument, NULL, IGNORED},
    {"timestamp", no_argument, NULL, IGNORED},
    {"comment-local-only", no_argument, NULL, IGNORED},
    {"verbose", no_argument, NULL, IGNORED},
    /* These two serve prmi's own build, and may change. */
    {"builtin", no_argument, NULL, BUILTIN},
    {"by-hand", no_argument, NULL, BY_HAND},
    {NULL, 0, NULL, 0}};

struct reader {
    struct options *options;
    struct arena *arena;
    struct target current;
    bool is_multi;
    bool has_trailing_option;
};

static bool refuse(const char *message)
{
    fprintf(stderr, "sidlc: error: %s\n", message);
    return false;
}

static bool is_called(const struct language *language, const char *name)
{
    char word[16];
    snprintf(word, sizeof word, " %s ", name);
    return strcasecmp(name, language->name) == 0 ||
           (language->aliases && strcasestr(language->aliases, word));
}

static const struct language *find_language(enum action action, const char *name)
{
    for (size_t i = 0; name && i < sizeof languages / sizeof *languages; i++)
        if (is_called(&languages[i], name) && languages[i].is_text == (action == ACTION_TEXT))
            return &languages[i];
    return NULL;
}

static bool add_target(struct reader *reader, enum action action, const char *name)
{
    const struct language *language = find_language(action, name);
    if (!language && action == ACTION_TEXT)
        return refuse(
            arena_format(reader->arena,
                         "sidlc does not write %s. Use --text=sidl: a folder of .sidl files is a repository "
                         "for -R, and the generated headers carry the documentation.",
                         name));
    if (!language && action != ACTION_CHECK)
        return refuse(
            arena_format(reader->arena, "sidlc does not generate %s. Use c, cxx, fortran or python.", name));
    struct target *target = arena_alloc(reader->arena, sizeof *target);
    *target = reader->current;
    target->action = action;
    target->language = language;
    LIST_ADD(reader->arena, reader->options->targets, target);
    reader->has_trailing_option = false;
    return true;
}

static bool apply_to_target(struct reader *reader, int option)
{
    struct target *target = &reader->current;
    const struct {
        int on, off;
        bool *flag;
    } flags[] = {{REFERENCED, 'E', &target->include_referenced},
                 {'g', PACKAGES_OFF, &target->package_folders},
                 {'l', LANGUAGES_OFF, &target->language_folders},
                 {'u', GLUE_OFF, &target->hide_glue},
                 {'i', 0, &target->hooks},
                 {SHORT_NAMES, 0, &target->short_file_names},
                 {NO_IOR, 0, &target->suppress_ior},
                 {NO_STUBS, 0, &target->suppress_stubs},
                 {NO_CONTRACTS, 0, &target->suppress_contracts},
                 {MAKEFILE, 0, &target->makefile},
                 {CCA_MODE, 0, &target->cca_mode},
                 {UPDATE_VPATH, 0, &target->update_vpath},
                 {BY_HAND, 0, &target->by_hand}};
    reader->has_trailing_option = true;
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (option == flags[i].on || option == flags[i].off)
            *flags[i].flag = option == flags[i].on;
    if (option == 'o')
        target->output_directory = optarg;
    if (option == 'V')
        target->vpath = optarg;
    if (option == 'e')
        LIST_ADD(reader->arena, target->excludes, optarg);
    if (option != 'm')
        return true;
    target->make_prefix = optarg;
    return !strpbrk(optarg, " \t\n#:=$/\\") ||
           refuse("--make-prefix takes what can begin the name of a make variable");
}

static bool apply(struct reader *reader, int option)
{
    struct options *options = reader->options;
    switch (option) {
    case 'c':
        return add_target(reader, ACTION_CLIENT, optarg);
    case 's':
        return add_target(reader, ACTION_SERVER, optarg);
    case 't':
        return add_target(reader, ACTION_TEXT, optarg);
    case 'p':
        return add_target(reader, ACTION_CHECK, NULL);
    case INPUT:
        LIST_ADD(reader->arena, options->inputs, optarg);
        return true;
    case 'R':
        for (char *rest = arena_format(reader->arena, "%s", optarg), *folder; (folder = strsep(&rest, ";"));)
            if (*folder)
                LIST_ADD(reader->arena, options->repositories, folder);
        return true;
    case DEPFILE:
        options->depfile = optarg;
        return true;
    case MULTI:
        return reader->is_multi = true;
    case LIST_OUTPUTS:
        return options->list_outputs = true;
    case 'w':
        return options->quiet = true;
    case BUILTIN:
        return options->builtin = reader->current.builtin = true;
    case 'f':
    case IGNORED:
        return true;
    case '?':
        return refuse("try --help");
    default:
        return apply_to_target(reader, option);
    }
}

static bool finish(struct reader *reader)
{
    struct options *options = reader->options;
    if (!options->targets.count)
        return refuse(
            "say what to do: --client=LANGUAGE, --server=LANGUAGE, --text=sidl or --parse-check; try --help");
    if (!options->inputs.count)
        return refuse("no input file");
    if (!reader->is_multi && options->targets.count > 1)
        return refuse("several actions in one run need --multi");
    if (reader->is_multi && reader->has_trailing_option)
        return refuse("with --multi, options stand before the action that they are for");
    if (!reader->is_multi) {
        reader->current.action = options->targets.items[0]->action;
        reader->current.language = options->targets.items[0]->language;
        *options->targets.items[0] = reader->current;
    }
    FOR_EACH (target, options->targets)
        if (target->short_file_names && !target->package_folders)
            return refuse("--short-file-names needs --generate-subdirs");
    return true;
}

enum options_result options_parse(struct options *options, struct arena *arena, int count, char **arguments)
{
    struct reader reader = {.options = options, .arena = arena};
    for (int option;
         (option = getopt_long(count, arguments, "-c:s:pt:R:o:V:m:e:Eigluwfvh", long_options, NULL)) != -1;) {
        if (option == 'h' || option == 'v') {
            fputs(option == 'h' ? help : "sidlc (prmi) " PACKAGE_VERSION ", for Babel version 2.0.0\n",
                  stdout);
            return OPTIONS_DONE;
        }
        if (!apply(&reader, option))
            return OPTIONS_WRONG;
    }
    for (; optind < count; optind++)
        LIST_ADD(arena, options->inputs, arguments[optind]);
    return finish(&reader) ? OPTIONS_RUN : OPTIONS_WRONG;
}
