/* prmi: finds the sub-command, and gives help. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "tools/tool.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary, *usage, *details, *example;
} COMMANDS[] = {
    {"run", tool_run, "start coupled programs, each as an MPI job of its own",
     "[OPTION...] PROGRAM [ARG...] [: [OPTION...] PROGRAM [ARG...]]...",
     "The first to fail ends the others, and gives the exit status. Each has its own options:\n"
     "  -n, --ranks COUNT           by default 1\n"
     "      --cores COUNT           for each rank\n"
     "      --memory SIZE           for each rank, such as 500M or 2G\n"
     "      --hosts HOST,...        deal the ranks to these, in blocks\n"
     "      --name LABEL            for its lines of output\n"
     "      --launcher PROGRAM      else $PRMI_LAUNCHER; else srun in a Slurm allocation, or MPI's own\n"
     "      --launcher-option WORD  one more word for the launcher, after $PRMI_LAUNCHER_OPTIONS\n"
     "      --dry-run               print the commands of all programs, and start none\n",
     "prmi run -n 64 ./ocean : -n 16 --cores 4 --memory 2G python3 surrogate.py"},
    {"ls", tool_ls, "list the published names", "[--json]", "", "prmi ls"},
    {"describe", tool_describe, "print a live object's methods, as SIDL", "[--json] NAME", "",
     "prmi describe solver"},
    {"call", tool_call, "call a method, without stubs", "[OPTION...] NAME METHOD [ARG...]",
     "There is an ARG for each in and inout argument but the extents of rarrays. An array is a .npy file.\n"
     "  -o, --out ARG=FILE     where an array goes; else METHOD-ARG.npy. The result is named 'result'\n"
     "      --timeout SECONDS  give up after that long\n"
     "      --json\n",
     "prmi call -o u=field.npy solver fetch"},
    {"status", tool_status, "show what each rank is doing or waiting for", "[--json] NAME", "",
     "prmi status solver"},
    {"stop", tool_stop, "end a server's serve loop", "NAME", "", "prmi stop solver"},
    {"serve", tool_serve, "let clients create the classes of shared libraries", "[--urls FILE] LIBRARY...",
     "It prints each rank's URL, or writes them to FILE, and serves until SIGINT, SIGTERM or `prmi stop "
     "URL`.\n",
     "mpiexec -n 4 prmi serve --urls urls.txt ./libheat.so"},
    {"names", tool_names, "keep the names of programs that share no folder", "[--port PORT] [--url FILE]",
     "It prints its URL, or writes it to FILE, and runs until SIGINT or SIGTERM. Give the programs that URL "
     "as\n"
     "PRMI_NAMES, and the same key.\n",
     "prmi names --url names.txt"},
    {"plan", tool_plan, "show who sends how much to whom",
     "--shape SHAPE --from LAYOUT -m RANKS --to LAYOUT -n RANKS [OPTION...]",
     "A LAYOUT has block, cyclic, cyclic(k) or * for each dimension. Or it is @FILE, with a box on each "
     "line:\n"
     "a rank, then the first and last index in each dimension, from 0. RANKS may then be left out.\n"
     "      --from-mask FILE  a .npy file of bool, of the array's shape; false elements are not offered\n"
     "      --to-mask FILE    the same; false elements are not wanted\n"
     "      --gaps            allow elements that are wanted and not offered, and count them\n"
     "      --svg FILE        draw both layouts and the traffic\n"
     "      --all             list all pairs of ranks, not just the first 40\n"
     "      --json\n",
     "prmi plan --shape 1000x800 --from 'block,*' -m 2 --to '*,cyclic(64)' -n 3 --svg plan.svg"},
    {"doctor", tool_doctor, "check this machine, and say what to change", "[--json]", "", "prmi doctor"},
    {"trace", tool_trace, "merge the traces that PRMI_TRACE recorded", "[--json] FOLDER",
     "It writes FOLDER/trace.json for Perfetto, and prints each method's times, bytes and plans.\n",
     "prmi trace traces"},
    {"new", tool_new, "write a client, a server and a Makefile to start from", "NAME [OPTION...]",
     "NAME is the new folder and the SIDL package. A LANGUAGE is c, cxx, fortran or python; by default c.\n"
     "      --client=LANGUAGE\n"
     "      --server=LANGUAGE\n",
     "prmi new wave --client=fortran --server=cxx && make -C wave run"},
    {0},
};

static void print_help(FILE *to)
{
    fputs("Usage: prmi COMMAND [ARGUMENT...]\n\n", to);
    for (const struct command *command = COMMANDS; command->name; command++)
        fprintf(to, "  %-9s %s\n", command->name, command->summary);
    fputs("\n`prmi COMMAND --help` has an example. Names are sought in $PRMI_NAMES, or else in ./.prmi.\n"
          "Exit status: 0 done, 1 failed, 2 bad command line, 3 no such name, 4 server unreachable, 5 the "
          "call threw.\n",
          to);
}

static bool is_help(const char *word)
{
    return word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

static int run(int argc, char **argv)
{
    if (argc < 2 || is_help(argv[1])) {
        print_help(argc < 2 ? stderr : stdout);
        return argc < 2 ? TOOL_USAGE : TOOL_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("prmi " PACKAGE_VERSION);
        return TOOL_OK;
    }
    const struct command *command = COMMANDS;
    while (command->name && strcmp(command->name, argv[1]) != 0)
        command++;
    if (!command->name)
        return tool_usage("there is no command '%s'", argv[1]);
    tool_name = command->name;
    opterr = 0;
    if (!is_help(argv[2]))
        return command->run(argc - 1, argv + 1);
    printf("Usage: prmi %s %s\nTo %s.\n%s\nExample:\n  %s\n", command->name, command->usage, command->summary,
           command->details, command->example);
    return TOOL_OK;
}

int main(int argc, char **argv)
{
    const int status = run(argc, argv);
    return fflush(stdout) == 0 || status ? status : tool_fail(TOOL_FAILED, "cannot write the output: %m");
}
