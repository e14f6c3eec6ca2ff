/* Looking into a running server, for the prmi command. Nothing here starts MPI or counts as a client. */
#ifndef BOS_CLIENT_INSPECT_H
#define BOS_CLIENT_INSPECT_H

#include <stdbool.h>

#include "bos/names/entry.h"
#include "prmi/callee/report/status.h"
#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

/* A proxy of this process alone for the parallel object with this entry. Its sidl_remote describes the object
 * and calls the methods of that description; prmi_set_part, prmi_flush and prmi_set_timeout work on it. */
SIDL_SHARED sidl_BaseInterface bos_inspect_connect(const struct bos_name *entry, sidl_BaseInterface *ex);

/* Asks the rank that serves `url` what it is doing. It answers while a method runs, but not if it is stopped:
 * then this raises sidl.rmi.TimeOutException after `seconds`. */
SIDL_SHARED bool bos_inspect_status(const char *url, double seconds, struct prmi_status *status,
                                    sidl_BaseInterface *ex);

/* Has that rank call prmi_stop. */
SIDL_SHARED void bos_inspect_stop(const char *url, double seconds, sidl_BaseInterface *ex);

#endif
