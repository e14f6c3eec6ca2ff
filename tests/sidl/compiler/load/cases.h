/* What the files of this test share. */
#ifndef TESTS_SIDL_COMPILER_LOAD_CASES_H
#define TESTS_SIDL_COMPILER_LOAD_CASES_H

#include "sidl_load.h"
#include "tests/support/require.h"

/* It must succeed. */
const struct sidl_declarations *load(struct sidl_sources sources);
/* The declaration of that name, or NULL. */
const struct sidl_declaration *find(const struct sidl_declarations *declarations, const char *name);

void equals_stubs(struct sidl_sources files);
void memory_stays_flat(struct sidl_sources files);
void memory_runs_out(struct sidl_sources files);

#endif
