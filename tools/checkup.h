/* The trial call of `prmi doctor`. */
#ifndef TOOLS_CHECKUP_H
#define TOOLS_CHECKUP_H

#include <stdbool.h>

#include "sidl/runtime/base/buffer.h"

/* The word after `prmi doctor` that makes it one rank of the trial. */
#define CHECKUP_OPTION "--trial-rank"

/* Has the launcher start four ranks of this program. What they print goes to `output`. */
bool checkup_launch(const char *launcher, struct sidl_buffer *output);
/* What each of them does; gives its exit status. */
int checkup_run(void);

#endif
