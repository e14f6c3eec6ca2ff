/* The trials of `prmi doctor`, each in processes of its own. */
#ifndef TOOLS_CHECKUP_H
#define TOOLS_CHECKUP_H

#include <stdbool.h>

#include "sidl/runtime/base/buffer.h"

/* The word after `prmi doctor` that makes it a process of the trial that the next word names. */
#define CHECKUP_OPTION "--trial"

struct checkup {
    const char *trial;               /* "names", "pair", "cohort" or "halves" */
    const char *ranks;               /* for `prmi run` to start, or NULL for one plain process */
    const char *transport, *encrypt; /* as NAME=VALUE; NULL leaves the user's */
};

/* Runs one, with a time limit. If it fails, `reason` says why. */
bool checkup_launch(const struct checkup *checkup, struct sidl_buffer *reason);
/* What each of its processes does; gives the exit status. */
int checkup_run(const char *trial);

#endif
