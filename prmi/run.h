/* Run: one call of a method, on a user's thread. */
#ifndef PRMI_RUN_H
#define PRMI_RUN_H

#include "prmi/callee.h"

/* Runs what prmi_order_next gave, and finishes it. It starts and ends with the loop's lock. */
void prmi_run(struct prmi_pending *call);

/* True inside a collective call that came over a protocol other than the native one. */
bool prmi_run_is_foreign(void);

#endif
