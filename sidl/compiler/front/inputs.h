/* Reads and parses all that a run works on: the built-in types, the inputs and the repositories. */
#ifndef SIDL_COMPILER_FRONT_INPUTS_H
#define SIDL_COMPILER_FRONT_INPUTS_H

#include "sidl/compiler/front/check/analysis.h"

struct inputs {
    unit_list units;
    string_list names; /* the inputs that are no files */
    string_list paths; /* the files that were read */
    bool is_incomplete;
};

struct input_request {
    string_list given; /* paths */
    const char *text;  /* one more file, in memory; or NULL */
    string_list repositories;
    bool takes_names; /* `given` may have dotted names too */
    bool is_builtin;  /* the files take the place of the built-in declarations */
};

void inputs_read(struct inputs *inputs, const struct input_request *request, struct diagnostics *diagnostics);

/* The declarations of the packages sidl and sidlx. */
struct unit *parse_builtin_unit(struct diagnostics *diagnostics);

#endif
