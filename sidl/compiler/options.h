/* The command line of sidlc: what to read, and the targets to generate from it. */
#ifndef SIDL_COMPILER_OPTIONS_H
#define SIDL_COMPILER_OPTIONS_H

#include "sidl/compiler/emit/output.h"

struct options {
    LIST_OF(struct target) targets;
    string_list inputs, repositories;
    const char *depfile; /* or NULL */
    bool list_outputs;
    bool builtin;
    bool quiet; /* no warnings */
};

enum options_result { OPTIONS_RUN, OPTIONS_DONE, OPTIONS_WRONG };

/* Fills zeroed options. Prints the help, the version or what is wrong. */
enum options_result options_parse(struct options *options, struct arena *arena, int count, char **arguments);

#endif
