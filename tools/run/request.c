/* Parses the command line of `prmi run`. */
#include "tools/run/request.h"

#include <ctype.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "sidl/runtime/base/settings.h"

/* With these, no sum over ranks and programs overflows. */
enum { MOST_RANKS = 1 << 24, MOST_CORES = 1 << 20 };
static const size_t MIB = (size_t)1 << 20, MOST_MEMORY = (size_t)1 << 48;

static const char *read_count(const char *what, const char *text, int64_t most, int64_t *count)
{
    char *end;
    *count = strtoll(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && *count >= 1 && *count <= most)
        return NULL;
    return run_text("the number of %s is '%s', but must be from 1 to %ld", what, text, most);
}

static const char *read_memory(const char *text, int64_t *mebibytes)
{
    size_t bytes;
    if (!sidl_parse_size(text, MIB, MOST_MEMORY, &bytes))
        return run_text(
            "the memory of a rank is '%s', but must be a size such as 500M or 2G, from 1M to 256T", text);
    *mebibytes = (int64_t)((bytes + MIB - 1) / MIB);
    return NULL;
}

static const char *read_hosts(const char *text, struct words *hosts)
{
    const struct words names = words_split(text, ",");
    *hosts = (struct words){0};
    for (size_t i = 0; i < names.count; i++) {
        /* A launcher would take anything else for an option, a count, a range or a file. */
        for (const char *at = names.at[i]; *at; at++)
            if (!isalnum((unsigned char)*at) && (at == names.at[i] || !strchr("-._", *at)))
                return run_text("'%s' is not the name of a host", names.at[i]);
        if (!words_have(*hosts, names.at[i]))
            words_add(hosts, names.at[i]);
    }
    return hosts->count ? NULL : "--hosts takes names of hosts, with commas between them";
}

static const char *read_control(const char *text, int *control)
{
    int64_t number;
    if (read_count("descriptor", text, INT32_MAX, &number) || fcntl((int)number, F_SETFD, FD_CLOEXEC) != 0)
        return run_text("'%s' is not an open descriptor", text);
    *control = (int)number;
    return NULL;
}

static const char *read_option(struct request *request, struct program *program, int option, char **argv)
{
    switch (option) {
    case 'n':
        /* Launchers also spell it -np. */
        if (strcmp(argv[optind - 1], "-np") == 0 && argv[optind])
            optarg = argv[optind++];
        return read_count("ranks", optarg, MOST_RANKS, &program->ranks);
    case 'c':
        return read_count("cores", optarg, MOST_CORES, &program->cores);
    case 'm':
        return read_memory(optarg, &program->memory);
    case 'H':
        return read_hosts(optarg, &program->hosts);
    case 'N':
        program->name = optarg;
        return *optarg && !strchr(optarg, '\n') ? NULL : "--name takes one line of text";
    case 'l':
        program->launcher = optarg;
        return NULL;
    case 'o':
        words_add(&program->launcher_options, optarg);
        return NULL;
    case 'd':
        request->is_dry = true;
        return NULL;
    case 'C':
        return read_control(optarg, &request->control);
    default:
        return run_text("the option '%s' is unknown, or lacks its value", argv[optind - 1]);
    }
}

/* Reads from argv[1] on, and gives in `used` the index of the ':' that ends the program, or else argc. */
static const char *read_program(struct request *request, int argc, char **argv, int *used)
{
    static const struct option options[] = {{"ranks", required_argument, NULL, 'n'},
                                            {"cores", required_argument, NULL, 'c'},
                                            {"memory", required_argument, NULL, 'm'},
                                            {"hosts", required_argument, NULL, 'H'},
                                            {"name", required_argument, NULL, 'N'},
                                            {"launcher", required_argument, NULL, 'l'},
                                            {"launcher-option", required_argument, NULL, 'o'},
                                            {"dry-run", no_argument, NULL, 'd'},
                                            {"control", required_argument, NULL, 'C'},
                                            {0}};
    struct program *program = &request->programs[request->count++];
    program->ranks = 1;
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, "+n:", options, NULL)) != -1;) {
        const char *refusal = read_option(request, program, option, argv);
        if (refusal)
            return refusal;
    }
    for (*used = optind; *used < argc && (request->control >= 0 || strcmp(argv[*used], ":") != 0); ++*used)
        words_add(&program->command, argv[*used]);
    if ((int64_t)program->hosts.count > program->ranks)
        program->hosts.count = (size_t)program->ranks;
    return program->command.count ? NULL : "a program is missing";
}

static bool is_interpreter(const char *name)
{
    return run_begins(name, "python") || words_have(words_split("env sh bash", " "), name);
}

/* The program's file, or the script that it interprets. */
static const char *usual_name(struct words command)
{
    const char *name = basename(command.at[0]);
    for (size_t i = 1; i < command.count && is_interpreter(name); i++) {
        const char *word = command.at[i];
        if (strpbrk(word, " \n") || strcmp(word, "-c") == 0)
            break;
        if (*word != '-' && !strchr(word, '=') && *basename(word))
            name = basename(word);
    }
    return name;
}

static void give_names(struct request *request)
{
    struct words taken = {0};
    for (struct program *program = request->programs; program < request->programs + request->count;
         program++) {
        const char *name = program->name ? program->name : usual_name(program->command);
        program->name = name;
        for (int twin = 2; words_have(taken, program->name); twin++)
            program->name = run_text("%s#%d", name, twin);
        words_add(&taken, program->name);
    }
}

const char *request_parse(struct request *request, int argc, char **argv)
{
    *request = (struct request){.control = -1};
    request->programs = run_allocate((size_t)argc * sizeof *request->programs);
    for (int used; argc > 0; argc -= used, argv += used) {
        const char *refusal = read_program(request, argc, argv, &used);
        if (refusal)
            return refusal;
    }
    give_names(request);
    return NULL;
}
