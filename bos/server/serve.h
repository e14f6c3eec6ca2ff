/* The serve loops, as the rest of the library needs them. */
#ifndef BOS_SERVER_SERVE_H
#define BOS_SERVER_SERVE_H

#include <stdbool.h>

#include "sidl_BaseInterface.h"

/* Ends a loop that another thread runs, and tells the other ranks that this one enters no more. True if it
 * has entered any. Collective; without the loop's lock. */
bool bos_serve_finish(sidl_BaseInterface *ex);

#endif
