/* Running one collective call, on a user's thread. */
#ifndef PRMI_RUN_RUN_H
#define PRMI_RUN_RUN_H

#include "prmi/callee/state.h"

/* Runs what prmi_order_next gave, and finishes it. It starts and ends with the loop's lock. */
void prmi_run(struct prmi_pending *call);

#endif
