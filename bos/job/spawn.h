/* Starts the prmi command that belongs to this library. */
#ifndef BOS_JOB_SPAWN_H
#define BOS_JOB_SPAWN_H

#include <sys/types.h>

#include "sidl/runtime/base/buffer.h"
#include "sidl_BaseInterface.h"

#define BOS_JOB_EXCEPTION "sidl.prmi.JobException"

struct bos_child {
    pid_t process;
    int control; /* this end of the socket pair, which does not block */
};

/* Starts `prmi run --control FD`, followed by `arguments`, which are texts. It gets a session of its own,
 * default signals, and of this process's descriptors only the standard output and error. `setting` is NULL,
 * or a NAME=VALUE for its environment. False after an exception. */
bool bos_spawn_run(struct sidl_reader arguments, const char *setting, struct bos_child *child,
                   sidl_BaseInterface *ex);

#endif
