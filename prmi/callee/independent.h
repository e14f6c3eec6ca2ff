/* Independent calls on a parallel proxy, which the executor runs on the caller's home rank. */
#ifndef PRMI_CALLEE_INDEPENDENT_H
#define PRMI_CALLEE_INDEPENDENT_H

#include "prmi/callee/state.h"

/* For a PRMI_INDEPENDENT. */
void prmi_take_independent(struct prmi_remote_caller *remote, struct prmi_lane *lane,
                           struct sidl_reader message);
/* Hands the executor the independent calls whose turn has come; with `drops_the_rest`, frees the others. */
void prmi_lane_release_independent(struct prmi_lane *lane, bool drops_the_rest);

#endif
