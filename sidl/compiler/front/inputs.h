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

/* `given` has paths and dotted names. With `are_builtin`, they take the place of the built-in declarations.
 */
void inputs_read(struct inputs *inputs, string_list given, string_list repositories, bool are_builtin,
                 struct diagnostics *diagnostics);

/* The declarations of the packages sidl and sidlx. */
struct unit *parse_builtin_unit(struct diagnostics *diagnostics);

#endif
