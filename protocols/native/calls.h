/* Ordinary calls over the native protocol: what the floors above need beyond sidl.rmi.InstanceHandle. */
#ifndef PROTOCOLS_NATIVE_CALLS_H
#define PROTOCOLS_NATIVE_CALLS_H

#include <stdbool.h>

#include "sidl_BaseInterface.h"

/* Takes the channels of SIDL_SERVICE_CALLS. For libprmi's constructor, without the loop's lock. */
void native_calls_start(void);

/* For prmi_finalize, without the loop's lock, before native_calls_finish. From now on it refuses the requests
 * that are no callbacks. It waits for the asynchronous calls of all ordinary proxies, and collects their
 * failures into *ex, which may hold an exception already. */
void native_calls_flush(sidl_BaseInterface *ex);

/* Closes the channels of both sides, which linger until the oneway calls and the replies have left, and
 * releases what clients held. For prmi_finalize, without the loop's lock, once the executor has cancelled its
 * jobs. */
void native_calls_finish(void);

/* These four work with or without the loop's lock, and copy the text. False if memory ran out. */

/* Lets peers call the object of that id in the InstanceRegistry. */
bool native_expose(const char *id);
bool native_is_exposed(const char *id);
/* Lets peers create instances of the dotted class. */
bool native_serve_class(const char *name);
bool native_class_is_served(const char *name);

/* Limits each wait on an InstanceHandle; 0 or less for no limit. False if the handle is another protocol's.
 */
bool native_handle_set_timeout(void *handle, double seconds);

#endif
