/* The results of a running call. */
#ifndef PRMI_RUN_RESULTS_H
#define PRMI_RUN_RESULTS_H

#include "prmi/run/running.h"

/* Moves what the method has given from the frame to the call. Without the loop's lock. */
void prmi_give_results(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex);
/* Finishes a call that returns parallel arrays or objects. If an array is also the object's own state, waits
 * until it has been sent, or copies it. Needs the lock. */
void prmi_finish_running(struct prmi_running *run);

#endif
