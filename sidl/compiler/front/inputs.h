/* Reads and parses all that a run works on: the built-in types, the inputs and the repositories. */
#ifndef SIDL_COMPILER_FRONT_INPUTS_H
#define SIDL_COMPILER_FRONT_INPUTS_H

#include "sidl/compiler/front/check/analysis.h"
#include "sidl/compiler/options.h"

struct inputs {
    unit_list units;
    string_list names; /* the inputs that are no files */
    string_list paths; /* the files that were read */
    bool is_incomplete;
};

void inputs_read(struct inputs *inputs, const struct options *options, struct diagnostics *diagnostics);

/* The declarations of the packages sidl and sidlx. */
struct unit *parse_builtin_unit(struct diagnostics *diagnostics);

#endif
