/* Where this process runs, and whether another process of the same place still does. */
#ifndef SIDL_RUNTIME_BASE_PROCESS_H
#define SIDL_RUNTIME_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "sidl/runtime/base/shared.h"

/* A number that two processes share just if they run on one kernel and in one namespace of this kind, such
 * as "net" or "pid". 0 if the system does not tell. */
SIDL_SHARED uint64_t sidl_place(const char *kind);

/* Numbers for this run of the kernel, and for this installation of the system; 0 likewise. */
SIDL_SHARED uint64_t sidl_boot(void);
SIDL_SHARED uint64_t sidl_machine(void);

/* When a process started, which tells it from a later one with its number. 0 if it has ended, and
 * SIDL_BIRTH_UNKNOWN if that cannot be found out now. */
SIDL_SHARED uint64_t sidl_process_birth(long pid);
#define SIDL_BIRTH_UNKNOWN UINT64_MAX

/* Whether /proc numbers processes as this one does. */
SIDL_SHARED bool sidl_proc_is_own(void);
/* True if a thread is known to be stopped, asleep where a signal would wake it, or gone. */
SIDL_SHARED bool sidl_thread_rests(long pid, long thread);

#endif
