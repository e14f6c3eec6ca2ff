/* The arguments of a running call, which all ranks have or none. */
#ifndef PRMI_RUN_ARGUMENTS_H
#define PRMI_RUN_ARGUMENTS_H

#include "prmi/run/running.h"

/* Opens the frame and fills it. False if the method must not run; this rank's reason, if it has one, is then
 * in the call's result. Without the loop's lock. */
bool prmi_take_arguments(struct prmi_running *run, struct sidl_frame *frame, sidl_BaseInterface *ex);

#endif
