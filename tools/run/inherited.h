/* What `prmi run` has from a launcher or an allocation round it, and must not hand to the launchers that it
 * starts. */
#ifndef TOOLS_RUN_INHERITED_H
#define TOOLS_RUN_INHERITED_H

#include "tools/run/words.h"

/* Both add what they change in the environment to `changes`, as arguments of `env`. */

/* Drops a rank's variables, its launcher's socket and its binding to cores. */
void inherited_drop_rank(struct words *changes);
/* Drops the variables that srun would take as options, though they describe an allocation or another step. */
void inherited_drop_shape(struct words *changes);

#endif
