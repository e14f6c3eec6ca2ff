/* Failures of calls that nobody waits for: oneway calls, and those whose tickets were dropped. They are kept
 * until an exception has told the program of them. Unless it says otherwise, all needs the loop's lock. */
#ifndef SIDL_RUNTIME_RMI_FAILURES_H
#define SIDL_RUNTIME_RMI_FAILURES_H

#include "sidl/runtime/base/buffer.h"
#include "sidl/runtime/base/shared.h"
#include "sidl_BaseInterface.h"

enum { SIDL_FAILURES_NAMED = 16, SIDL_FAILURE_TEXT = 400 };

struct sidl_failure {
    uint64_t number; /* among its proxy's calls, from 1; 0 for one that has no number */
    const char *type, *method, *why;
    struct sidl_reader report; /* from which its owner can make the exception */
    const char *server;        /* its published name, or NULL */
};

struct sidl_failure_line {
    uint64_t number;
    char text[SIDL_FAILURE_TEXT];
};

/* One proxy's. All zeros is empty. */
struct sidl_failures {
    uint64_t count;
    struct sidl_buffer lines;  /* of the earliest few, in order */
    struct sidl_buffer report; /* of the earliest */
    char method[SIDL_FAILURE_TEXT];
};

/* With `prints`, the first one in an empty list goes to standard error at once. */
SIDL_SHARED void sidl_failures_add(struct sidl_failures *failures, const struct sidl_failure *failure,
                                   bool prints);
/* Empties the list into a new one, which the program is about to be told of. */
SIDL_SHARED struct sidl_failures sidl_failures_collect(struct sidl_failures *failures);
/* Adds to an exception which calls failed, and frees the collected list. `is_first` says that the exception
 * is the earliest one's own. `thrown` may be NULL. Without the lock. */
SIDL_SHARED void sidl_failures_tell(struct sidl_failures *collected, sidl_BaseInterface thrown,
                                    bool is_first);
/* Empties the list of a proxy that has gone, into the process's own. */
SIDL_SHARED void sidl_failures_bequeath(struct sidl_failures *failures);
/* Collects the process's own list into *ex, which may hold an exception already. Without the lock. */
SIDL_SHARED void sidl_failures_raise_bequeathed(sidl_BaseInterface *ex);
/* Takes an exception, or NULL. If *ex holds one already, that one tells of both. Without the lock. */
SIDL_SHARED void sidl_raise_also(sidl_BaseInterface *ex, sidl_BaseInterface thrown);
/* How many failures of this process nobody has collected. Needs no lock. */
SIDL_SHARED uint64_t sidl_failures_uncollected(void);

#endif
