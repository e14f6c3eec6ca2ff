/* What `prmi run` has from a launcher or an allocation round it, and must not hand to the launchers that it
 * starts. */
#ifndef TOOLS_RUN_INHERITED_H
#define TOOLS_RUN_INHERITED_H

#include "tools/run/words.h"

/* Drops those variables, the launcher's socket and its binding to cores. Gives the variables' names. */
struct words inherited_drop(void);

#endif
